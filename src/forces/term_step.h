// What a force term works with during a step. It is the same for the CPU and a GPU, so a term is written once.
#pragma once

#include "atoms/particles.h"
#include "device/cpu/cpu_loops.h"
#include "forces/term_registry.h"
#include "kernels/operations.h"
#include "model/uniform_terms.h"

namespace mdmini {

/// Tells an operation the step and its time. A graph is replayed for many steps, so only the device knows them.
struct StepClock {
    const std::int64_t* batchStart;
    int offset;
    double tinit, dt;

    MD_HD std::int64_t step() const { return *batchStart + offset; }
    /// Returns the time in ps.
    MD_HD double time() const { return tinit + static_cast<double>(step()) * dt; }
};

/// Its methods queue operations (device/device.h). For a GPU, a .cu file must instantiate each operation's kernels,
/// with MD_FOR_EACH_KERNEL for `forEach` and with MD_SUM_KERNELS for the other two.
class TermStep {
public:
    StepWork work;
    Particles particles;
    /// A long-range force goes to these in place of `particles`, for multiple time stepping.
    Particles slow;
    StepClock clock;
    const Lambdas* lambdas; // on the device; zeros without free energy
    /// An operation may add to these by itself: on an energy step to the virial and its term's energy, and at any step
    /// to its term's sums, for `total`.
    GlobalSums sums;
    /// Steps with a report take the columns of sum::perturbed from this one on. It is 0 without free energy.
    int perturbedColumn;
    /// These take the energies of energy groups, on steps with `work.samples`.
    GroupSums groupSums;

    /// Returns the column for the dV/dlambda of an energy that is linear in this component, or 0 if the step needs
    /// none.
    int slopeColumn(Lambda component) const {
        return work.report && perturbedColumn != 0 ? perturbedColumn + sum::perturbed::linear(component) : 0;
    }

    template <class Op> void forEach(Items items, const Op& op) const {
#ifdef MDMINI_HAS_CUDA
        if (gpu_ != nullptr) return items.room > 0 ? kernels::forEach(*gpu_, items, op) : void();
#endif
        forEachOnCpu(items, op);
    }

    /// The operation adds forces with `particles.addForce`, and returns an EnergyAndVirial. That is summed on the steps
    /// that need energies.
    template <class Op> void addForces(Items items, const Op& op, TermEnergy energy) const {
        static_assert(std::is_same_v<decltype(op(0)), EnergyAndVirial>);
        if (work.energy) add(items, op, energy.column);
        else forEach(items, op);
    }

    /// The operation returns an array with an element for each of the sums. The result points to their totals over all
    /// ranks, which later operations may read.
    template <class Op> const double* sum(Items items, const Op& op, TermSums own) const {
        requireRoom(own.columns.size(), decltype(op(0)){}.size());
        add(items, op, own.columns.begin);
        return total(own);
    }
    /// Totals what operations have added to these sums, and returns the same pointer.
    const double* total(TermSums own) const {
        totalColumns(own.columns);
        return sums.totals + own.columns.begin;
    }

    // These point into the device's memory, and so are for operations.
    double* data(TermState state) const { return stateData() + state.places.begin; }
    template <class T> const T* data(TermTable<T> table) const { return static_cast<const T*>(tableData(table.index)); }
    template <class T> T* data(TermBuffer<T> buffer) const { return static_cast<T*>(tableData(buffer.index)); }
    virtual const UniformTerms* uniformTerms() const = 0;

    /// Operations may use a mailbox, and so may the host once those that were queued before have ended.
    template <class T> T* data(TermMailbox<T> mailbox) const { return static_cast<T*>(mailboxData(mailbox.index)); }
    // On a step with `work.onHost`, the second waits only for the operations that were queued before the first.
    virtual void mark() const = 0;
    virtual void waitForMark() const = 0;

    // These wait for the device, and are only for steps with `work.onHost`.
    template <class T> std::vector<T> read(const T* from, std::size_t count) const {
        std::vector<T> values(count);
        if (count > 0) transfer(values.data(), from, count * sizeof(T));
        return values;
    }
    template <class T> void write(T* to, const std::vector<T>& values) const {
        if (!values.empty()) transfer(to, values.data(), values.size() * sizeof(T));
    }

protected:
    TermStep(StepWork flags, const Particles& atoms, const Particles& slowAtoms, StepClock time, const Lambdas* lambda,
             GlobalSums all, int firstPerturbed, GroupSums groups, const kernels::Queue* gpu)
        : work(flags), particles(atoms), slow(slowAtoms), clock(time), lambdas(lambda), sums(all),
          perturbedColumn(firstPerturbed), groupSums(groups), gpu_(gpu) {}
    ~TermStep() = default;

private:
    template <class Op> void add(Items items, const Op& op, int column) const {
#ifdef MDMINI_HAS_CUDA
        if (gpu_ != nullptr) return items.room > 0 ? kernels::sum(*gpu_, items, op, sums, column) : void();
#endif
        sumOnCpu(items, op, sums, column);
    }

    virtual void totalColumns(Span columns) const = 0;
    virtual double* stateData() const = 0;
    virtual void* tableData(int index) const = 0;
    virtual void* mailboxData(int index) const = 0;
    virtual void transfer(void* to, const void* from, std::size_t bytes) const = 0;

    [[maybe_unused]] const kernels::Queue* gpu_; // null on the CPU
};

} // namespace mdmini
