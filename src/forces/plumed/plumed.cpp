#include "forces/plumed/plumed.h"

#include "base/error.h"
#include "forces/plumed/bias.h"
#include "forces/plumed/copies.h"

namespace mdmini::plumed {
namespace {

class PlumedTerm final : public ForceTerm {
public:
    PlumedTerm(const Model& model, TermRegistry& registry, const PlumedJob& job, Ranks& ranks)
        : registry_(registry), ranks_(ranks), deforms_(model.input.parameters.deforms()),
          list_(registry.addBuffer<int>(model.atoms.size())),
          rows_(registry.addMailbox<Vec3>(CopyAtoms::boxRows + model.atoms.size())) {
        if (ranks.isRoot()) bias_.emplace(model, job);
        registry.needHostEvery(1);
        registry.addOutsider({[this] {
                                  if (bias_) bias_->noteCheckpoint();
                              },
                              [this] { return asksToStop_; }});
    }

    bool prepare(const TermStep& step) override {
        // Reading the clock waits for the device, so it is done only where the steps may not follow each other.
        step_ = step.work.search ? step.read(step.clock.batchStart, 1).front() : step_ + 1;
        if (bias_) bias_->ask(step_);
        needsEnergy_ = ranks_.all(!bias_ || bias_->needsEnergy);
        if (std::vector<int> asked = joined(ranks_.gatherLists(bias_ ? bias_->atoms : std::vector<int>()));
            asked != atoms_) {
            atoms_ = std::move(asked);
            step.write(step.data(list_), atoms_);
        }
        hasPosted_ = !atoms_.empty() || step.work.search || boxHasChanged_;
        if (hasPosted_) post(step, step.particles.xq);
        boxHasChanged_ = step.work.scaleBox || step.work.accelerateBox || deforms_;
        return needsEnergy_;
    }

    void addForces(const TermStep& step) override {
        if (hasPosted_) {
            const std::vector<DVec3> positions = collect(step);
            for (std::size_t k = 0; bias_ && k < atoms_.size(); ++k) bias_->positions[atoms_[k]] = positions[k];
        }
        if (needsEnergy_) post(step, step.particles.f);
        const std::vector<DVec3> others = needsEnergy_ ? collect(step) : std::vector<DVec3>(atoms_.size());
        const auto [energy, otherVirial] = needsEnergy_ ? potentialOf(step) : std::pair<double, DMat3>();
        std::vector<Vec3> added;
        if (bias_) {
            for (std::size_t k = 0; k < atoms_.size(); ++k) bias_->forces[atoms_[k]] = others[k];
            DMat3 virial = otherVirial;
            bias_->apply(box_, energy, virial);
            for (std::size_t k = 0; k < atoms_.size(); ++k)
                added.push_back((bias_->forces[atoms_[k]] - others[k]).as<float>());
            if (step.work.energy) step.forEach(1, AddBiasVirial{step.sums, virial - otherVirial});
        }
        asksToStop_ = ranks_.all(!bias_ || bias_->asksToStop());
        std::ranges::copy(joined(ranks_.gatherLists(added)), step.data(rows_));
        step.forEach(static_cast<int>(atoms_.size()), AddBias{step.particles, step.data(list_), step.data(rows_)});
    }

private:
    int rowCount() const { return CopyAtoms::boxRows + static_cast<int>(atoms_.size()); }

    /// Queues a copy of the box, and of the listed atoms' rows of a per-slot array, to the host.
    void post(const TermStep& step, const Float4* from) const {
        step.forEach(rowCount(), CopyAtoms{step.particles, step.data(list_), from, step.data(rows_)});
        step.mark();
    }

    /// Waits for what was posted, and returns each atom's row from whichever rank has it. It also updates the box.
    std::vector<DVec3> collect(const TermStep& step) {
        step.waitForMark();
        const std::span<const Vec3> rows(step.data(rows_), rowCount());
        box_ = Mat3{rows[0], rows[1], rows[2]}.as<double>();
        std::vector<DVec3> values(atoms_.size());
        std::transform(rows.begin() + CopyAtoms::boxRows, rows.end(), values.begin(),
                       [](Vec3 row) { return row.as<double>(); });
        ranks_.sum({reinterpret_cast<double*>(values.data()), 3 * values.size()});
        return values;
    }

    /// Returns the potential energy and its virial, from sums that have not been totalled yet.
    std::pair<double, DMat3> potentialOf(const TermStep& step) const {
        const std::size_t width = step.sums.width;
        const std::vector<double> rows = step.read(step.sums.rows, width * GlobalSums::rowCount);
        std::vector<double> totals(width);
        for (std::size_t k = 0; k < rows.size(); ++k) totals[k % width] += rows[k];
        ranks_.sum(totals);

        const UniformTerms uniform = step.read(step.uniformTerms(), 1).front();
        const double boxVolume = volume(box_);
        double energy = uniform.coulombEnergy(boxVolume) + uniform.ljEnergy(boxVolume);
        for (int column = 0; column < sum::fixedCount; ++column)
            if (sum::isEnergy(column)) energy += totals[column];
        for (const auto& [name, term] : registry_.energies) energy += totals[term.column];
        return {energy, sum::virialOf(totals.data(), uniform.dispersion.virial(boxVolume) -
                                                         uniform.netChargeEnergy / (2 * boxVolume))};
    }

    const TermRegistry& registry_;
    Ranks& ranks_;
    bool deforms_;
    TermBuffer<int> list_;
    TermMailbox<Vec3> rows_;
    std::optional<Bias> bias_; // on the root

    std::int64_t step_ = 0;
    std::vector<int> atoms_;
    DMat3 box_{};
    bool needsEnergy_ = false, asksToStop_ = false, boxHasChanged_ = false, hasPosted_ = false;
};

} // namespace
} // namespace mdmini::plumed

mdmini::MakeForceTerm mdmini::plumedMaker(PlumedJob job, Ranks& ranks) {
    return [job = std::move(job), &ranks](const Model& model, TermRegistry& registry) {
        if (!model.input.parameters.isDynamics())
            throw Error("A minimiser would follow PLUMED's forces without its energy. Leave out -plumed, or take "
                        "integrator = sd at a low temperature.");
        return std::make_unique<plumed::PlumedTerm>(model, registry, job, ranks);
    };
}
