// Computes bonded forces on the CPU. The commonest formulas take a row of terms at once, with one in each lane.
#include "forces/bonded/cpu_bonded.h"

#include "device/cpu/pack_math.h"

namespace mdmini::MD_SIMD_LEVEL {
namespace {

static_assert(BondedTable::batchSize % laneCount == 0);

/// A TermRow is the terms from `first` on, as many as a register has lanes.
struct TermRow {
    const BondedTerms& in;
    const BondedTask& task;
    int first;

    void add() const {
        if (addTogether()) return;
        for (int index = first; index < first + laneCount; ++index)
            book(index, in.evaluate(index, [&](int slot, Vec3 force) {
                addTo(task.forceOf(slot), Quad{force.x, force.y, force.z, 0});
            }));
    }

private:
    bool addTogether() const {
        using namespace bonded;
        switch (in.functionOf(first)) {
        case Function::Bond: return apply<2, 2, harmonicBond<Pack>>();
        case Function::Angle: return apply<3, 2, harmonicAngle<Pack>>();
        case Function::UreyBradley: return apply<3, 4, ureyBradley<Pack>>();
        case Function::ProperDihedral:
        case Function::PeriodicImproper: return apply<4, 3, periodicDihedral<Pack>>();
        case Function::RyckaertBellemans:
        case Function::FourierDihedral: return apply<4, 6, ryckaertBellemans<Pack>>();
        case Function::Pair: return apply<2, 4, listedLj<Pack>, true>();
        default: return false;
        }
    }

    /// Does what BondedTerms::apply does for each term. It declines a row that has padding, a term without a home atom,
    /// or atoms that are far apart.
    template <int N, int ParameterCount, auto Formula, bool HasCoulomb = false> bool apply() const {
        const Particles& particles = in.particles;
        std::array<std::array<int, laneCount>, N> slots{};
        std::array<Pack, ParameterCount> p{};
        for (int lane = 0; lane < laneCount; ++lane) {
            const BondedTerm term = in.terms[first + lane];
            int lowest = Particles::absent;
            MD_UNROLL
            for (int k = 0; k < N; ++k) lowest = std::min(lowest, slots[k][lane] = particles.slotOf[term.atoms[k]]);
            if (term.parameters < 0 || lowest >= particles.homeSlots) return false;
            MD_UNROLL
            for (int k = 0; k < ParameterCount; ++k) p[k].lanes[lane] = in.pool[term.parameters + k];
        }

        const Box& box = particles.cell->box;
        const float reach2 = HasCoulomb ? std::min(box.nearReach2(), in.tableReach2) : box.nearReach2();
        std::array<Vector<Pack>, N> r{}, f{};
        Vector<Pack> last{};
        Pack charges = 1;
        MD_UNROLL
        for (int k = 0; k < N; ++k) {
            const auto [x, y, z, charge] =
                gatherQuads([&](int lane) MD_INLINED { return load<Quad>(particles.xq + slots[k][lane]); });
            charges *= charge;
            const Vector<Pack> link = box.nearImage(Vector<Pack>{x, y, z} - std::exchange(last, {x, y, z}));
            if (k > 0 && !allOf(norm2(link) < reach2)) return false;
            if (k > 0) r[k] = r[k - 1] + link;
        }

        const Pack energy = Formula(r.data(), p.data(), f.data());
        Pack coulombEnergy = 0;
        if constexpr (HasCoulomb) coulombEnergy = bonded::listedCoulomb(r.data(), p[2] * charges + p[3], f.data());
        MD_UNROLL
        for (int k = 0; k < N; ++k)
            scatterSums(f[k].x.lanes, f[k].y.lanes, f[k].z.lanes,
                        [&](int lane) MD_INLINED { return &task.forceOf(slots[k][lane]); });
        if (task.sums == nullptr) return true;

        std::array<Pack, std::tuple_size_v<Tensor>> virial{};
        MD_UNROLL
        for (int k = 1; k < N; ++k) addVirial(virial, r[k], f[k]);
        for (int lane = 0; lane < laneCount; ++lane) {
            BondedResult result{energy.lanes[lane], coulombEnergy.lanes[lane], {}};
            for (std::size_t k = 0; k < virial.size(); ++k) result.virial[k] = virial[k].lanes[lane];
            book(first + lane, result);
        }
        return true;
    }

    void book(int index, const BondedResult& term) const {
        if (task.sums == nullptr || !in.countsHere(index)) return;
        BondedSums& sums = *task.sums;
        sums[sum::bonded(in.functionOf(index))] += term.energy;
        sums[sum::coulombOf(in.functionOf(index))] += term.coulombEnergy;
        for (std::size_t k = 0; k < term.virial.size(); ++k) sums[sum::virial + k] += term.virial[k];
    }
};

} // namespace
} // namespace mdmini::MD_SIMD_LEVEL

template <>
void mdmini::addBondedBatch<mdmini::SimdLevel::MD_SIMD_LEVEL>(const BondedTerms& terms, int batch,
                                                              const BondedTask& task) {
    using namespace MD_SIMD_LEVEL;
    for (int k = 0; k < BondedTable::batchSize; k += laneCount)
        TermRow{terms, task, batch * BondedTable::batchSize + k}.add();
}
