#include "forces/pme/ewald_error.h"

#include "base/thread_failure.h"
#include "device/sum_arrays.h"
#include "forces/pme/cpu_pme.h"

namespace mdmini {
namespace {

/// So many atoms give the root mean square of the error to about 1.5 %.
constexpr int sampleSize = 2000;
/// Functions of r^2 are interpolated linearly over so many intervals, which adds about 0.001 bar and 1e-4 kJ/mol/nm.
constexpr int nodeIntervals = 4096;

std::vector<Float4> chargedAtoms(const std::vector<Vec3>& x, const std::vector<float>& charges) {
    std::vector<Float4> atoms;
    for (std::size_t a = 0; a < x.size(); ++a)
        if (charges[a] != 0) atoms.push_back(pack(x[a], charges[a]));
    return atoms;
}

/// The node below a pair's r^2, and the weight of the one above.
struct Node {
    Node(const Float4& pair, double range) {
        const float place = norm2(pair.xyz()) * static_cast<float>(nodeIntervals / square(range));
        index = std::min(static_cast<int>(place), nodeIntervals - 1);
        above = place - static_cast<float>(index);
    }

    int index;
    double above;
};

/// Calls `visit(item, room)` for every item, on all threads.
template <class Visit> void visitWithRoom(int count, Visit visit) {
    ThreadFailure failure;
#pragma omp parallel
    failure.guard([&] {
        constexpr int turn = 64;
        std::vector<Float4> room;
        for (int first = turn * omp_get_thread_num(); first < count; first += turn * omp_get_num_threads())
            for (int item = first; item < std::min(first + turn, count); ++item) visit(item, room);
    });
    failure.rethrow();
}

} // namespace

EwaldGauge::EwaldGauge(CpuDevice& device, const std::vector<Vec3>& x, const std::vector<float>& charges,
                       const DMat3& box, double scale, const EwaldPlan& converged, bool withPressure)
    : device_(device), scale_(scale), range_(converged.coulomb->cutoff), atomCount_(static_cast<double>(x.size())),
      cells_(chargedAtoms(x, charges), Box::from(box), static_cast<float>(range_)) {
    cell_.set(box);
    const auto count = static_cast<int>(cells_.points().size()), taken = std::min(count, sampleSize);
    for (int k = 0; k < taken; ++k)
        sample_.push_back(cells_.points()[sampled_.emplace_back(evenShare(count, k, taken).begin)]);
    if (withPressure) histogram_ = histogramOfPairs();
    converged_ = sumsOf(converged);
}

std::vector<DVec3> EwaldGauge::histogramOfPairs() const {
    std::vector<std::vector<DVec3>> ofThread(device_.threads(), std::vector<DVec3>(nodeIntervals + 1));
    visitWithRoom(static_cast<int>(cells_.points().size()), [&](int i, std::vector<Float4>& room) {
        DVec3* sums = ofThread[omp_get_thread_num()].data();
        const double charge = cells_.points()[i].w;
        for (const Float4& pair : cells_.near(i, i + 1, room)) {
            const Node node(pair, range_);
            const DVec3 d = pair.xyz().as<double>(), moment = charge * pair.w * elementwise(d, d);
            sums[node.index] += (1 - node.above) * moment;
            sums[node.index + 1] += node.above * moment;
        }
    });
    for (std::size_t thread = 1; thread < ofThread.size(); ++thread)
        std::ranges::transform(ofThread[0], ofThread[thread], ofThread[0].begin(), std::plus{});
    return ofThread[0];
}

EwaldGauge::Sums EwaldGauge::meshSums(const EwaldPlan& plan) const {
    CpuPme mesh(device_, PmePart::whole(plan.meshFor(PmeKind::Coulomb, static_cast<float>(scale_), 0)), plan);
    std::vector<Float4> forces(sample_.size());
    const PmeAtoms all{
        static_cast<int>(cells_.points().size()), cells_.points().data(), nullptr, nullptr, nullptr, &cell_};
    const PmeAtoms some{static_cast<int>(sample_.size()), sample_.data(), forces.data(), nullptr, nullptr, &cell_};
    const SumArrays<CpuDevice> sums{device_, sum::fixedCount, true};
    const GlobalSums view = sums.view();
    mesh.spread(all);
    mesh.transformForward();
    mesh.solve(all, histogram_.empty() ? nullptr : &view);
    mesh.transformBack();
    mesh.gather(some);
    CpuDevice::forEach(sum::fixedCount, TotalSums{view, 0});
    Sums result{{}, diagonalOf(expandTensor(view.totals + sum::virial))};
    for (const Float4& force : forces) result.forces.push_back(force.xyz().as<double>());
    return result;
}

EwaldGauge::Sums EwaldGauge::sumsOf(const EwaldPlan& plan) const {
    const CoulombSplit& split = *plan.coulomb;
    std::vector<double> forceOverR; // Beyond its cut-off a pair has nothing, so it adds -1/r to the bare potential.
    for (int node = 0; node <= nodeIntervals; ++node) {
        const double r2 = square(range_) * std::max(node / double{nodeIntervals}, 1e-6);
        forceOverR.push_back(scale_ *
                             (r2 <= square(split.cutoff) ? split.correctionForceOverR(r2) : -std::pow(r2, -1.5)));
    }
    Sums sums = meshSums(plan);
    visitWithRoom(static_cast<int>(sample_.size()), [&](int k, std::vector<Float4>& room) {
        DVec3 field{};
        for (const Float4& pair : cells_.near(sampled_[k], 0, room)) {
            const Node node(pair, range_);
            const double below = forceOverR[node.index];
            field += pair.w * (below + node.above * (forceOverR[node.index + 1] - below)) * pair.xyz().as<double>();
        }
        sums.forces[k] += double{sample_[k].w} * field;
    });
    if (histogram_.empty()) return sums;
    for (int node = 0; node <= nodeIntervals; ++node) sums.virial -= forceOverR[node] / 2 * histogram_[node];
    double charge = 0;
    for (const Float4& atom : cells_.points()) charge += atom.w;
    sums.virial -= scale_ * split.netChargeEnergy(charge) / (2 * volume(cell_.box.vectors)) * DVec3{1, 1, 1};
    return sums;
}

EwaldError EwaldGauge::errorOf(const EwaldPlan& plan) const {
    const Sums sums = sumsOf(plan);
    double squares = 0;
    for (std::size_t k = 0; k < sample_.size(); ++k) squares += norm2(sums.forces[k] - converged_.forces[k]);
    const double chargedShare = static_cast<double>(cells_.points().size()) / atomCount_;
    const DVec3 pressure = 2 * barPerPressureUnit / volume(cell_.box.vectors) * (sums.virial - converged_.virial);
    return {std::sqrt(chargedShare * squares / static_cast<double>(sample_.size())),
            std::max({std::abs(pressure.x), std::abs(pressure.y), std::abs(pressure.z)})};
}

} // namespace mdmini
