// All that a device holds of one domain. Each subject owns its arrays, and this only gathers them.
#pragma once

#include "atoms/partition.h"
#include "engine/global_state.h"
#include "forces/bonded/bonded_arrays.h"
#include "forces/groups/group_energies.h"
#include "forces/perturbed/perturbed_arrays.h"
#include "forces/pme/patch_arrays.h"
#include "forces/pme/pme_atoms.h"
#include "integrate/site_arrays.h"
#include "integrate/slow_forces.h"
#include "integrate/update_arrays.h"

namespace mdmini {

/// Recorded graphs hold the arrays' addresses, so they must be dropped before `fit` or `allocateLists`.
template <ComputeDevice Device> struct DomainArrays {
    /// The atoms of the input become the saved ones. With several ranks, this is collective, and so are `fit` and
    /// `sortSavedAtoms`.
    explicit DomainArrays(const GlobalState<Device>& globalState) : global(globalState) {
        if (const Decomposition* split = global.split) {
            partition.emplace(global.device, model, atoms, *split, *global.transport);
            if (!model.nonbonded.meshes.empty() &&
                !split->layout.repeatsMesh(model.nonbonded.meshes.front(), Device::queues))
                patches.emplace(global.device, model, atoms, *split, *global.transport);
        }
        fit(HeldAtoms::of(partition ? partition->firstAtoms() : downloadItems(global.device, atoms.home().items()),
                          model.input.x, model.input.v, model.atoms));
    }

    /// Gives the saved atoms slots. With several ranks they first migrate, and the rank picks its part of every table.
    /// If anything overflows, the status says so, and no step may be run.
    void sortSavedAtoms() {
        if (!partition) return global.device.timed(Part::Sort, [&] { atoms.sort(atoms.saved().view().xq, nullptr); });
        const auto termsOf = [](const BondedArrays<Device>& table) {
            return TermsToComplete{table.terms.size(), table.terms.view(), table.batches.atomsOfItems()};
        };
        partition->sortSavedAtoms(global.plan.outerRadius + PerturbedList::margin,
                                  std::array{termsOf(bonded), termsOf(perturbed.terms())});
        forEachSelection([&](const Selection<Device>& selection) { selection.select(atoms.particles()); });
        if (patches) patches->measure(partition->leaders(), global.plan.outerLifetime * model.input.parameters.dt);
    }

    /// Makes room for what the last sort has found, and has these atoms as the saved ones. Since one overflow can hide
    /// another, it may take a few sorts until all fits. The lists must then be allocated again.
    void fit(const HeldAtoms& saved) {
        if (partition && !partition->fitMigration()) {
            partition->fitHalo();
            forEachSelection([](Selection<Device>& selection) { selection.fit(); });
            if (patches) patches->fit();
        }
        atoms.fit(saved);
        if (partition) partition->allocate();
        slow.allocate();
        frame = {global.device, "frame", CaptureFrame::boxRows + 3 * std::int64_t{atoms.home().items().room}};
    }

    template <class Visit> void forEachSelection(Visit visit) {
        visit(bonded.batches);
        sites.forEachSelection(visit);
        update.forEachSelection(visit);
    }

    /// Gives the pair lists the radii and the room that `global` now asks for.
    void allocateLists() {
        pairs.allocateLists(global.plan, global.capacity);
        perturbed.allocateList(global.capacity);
    }

    void addPerturbedForces(StepWork work) const {
        global.device.timed(Part::Perturbed, [&] {
            global.device.forEach(perturbed.itemCount(),
                                  perturbed.forces(work, global.sums.view(), global.perturbedColumn()));
        });
    }

    /// Adds the energies of the energy groups to their sums.
    void bookGroupEnergies() const {
        const GroupSums groups = global.groupSums();
        const PerturbedLaw& law = model.energyGroups.law;
        BookPairs plain{pairs.pairInput(), groups, Device::queues ? 8 : 1}; // A GPU needs more threads.
        plain.in.law = law.plain;
        global.device.forEach(plain.count(), plain);
        const BondedTerms terms = bonded.view(atoms.particles());
        global.device.forEach(terms.termRoom(), BookListedPairs{terms, groups});
        if (perturbed.itemCount() == 0) return;
        BookPerturbedPairs book{perturbed.forces({}, {}, 0), groups};
        book.forces.law = law;
        global.device.forEach(perturbed.itemCount(), book);
    }

    PmeAtoms pmeAtoms(int pass) const {
        const Particles particles = slow.particles();
        return {.count = atoms.homeSlots(),
                .xq = particles.xq,
                .f = particles.f,
                .key = model.atoms.perturbed.empty() ? particles.type : particles.atomOf,
                .amounts = global.meshAmounts(pass),
                .cell = particles.cell,
                .atomCount = model.atoms.size(),
                .homes = patches ? patches->homes() : std::array<Span, 2>{}};
    }

    const GlobalState<Device>& global;
    const Model& model = global.model;
    AtomArrays<Device> atoms{global.device,        model,
                             global.sums.exact,    global.coupling.view().cell,
                             global.status.data(), &global.coupling.view().state->batchStart};
    std::optional<Partition<Device>> partition; // A single rank has none.
    std::optional<PatchArrays<Device>> patches; // There are none if every rank solves the whole mesh.
    SlowArrays<Device> slow{global.device, atoms, model.input.parameters.mtsFactor};
    PairArrays<Device> pairs{global.device, global.types, atoms, ExclusionTable(model.input.topology, model.atoms)};
    BondedArrays<Device> bonded{global.device, model.bonded, model.input.parameters.tableReach(), model.hasDomains};
    PerturbedArrays<Device> perturbed{global.device, model, pairs, global.lambda};
    SiteArrays<Device> sites{global.device, model, atoms, global.sums};
    UpdateArrays<Device> update{global.device, model, global.sums};
    ArrayOn<Device, Vec3> frame;
};

} // namespace mdmini
