// Terms in SIMD lanes against single ones, which tests/physics/bonded_test.cpp holds to closed forms.
#include "forces/bonded/cpu_bonded.h"

#include <numeric>

#include "support/expect.h"

namespace mdmini {
namespace {

/// A Walk has a batch of terms on a chain, which crosses the faces of a triclinic box. Its first atoms are in line.
struct Walk {
    static constexpr int atomCount = BondedTable::batchSize + 3;

    Walk(Function kind, std::vector<float> parameters, Dice& dice) : function(kind), pool(std::move(parameters)) {
        cell.set({{1.1, 0, 0}, {0.3, 1.2, 0}, {-0.2, 0.4, 1.3}});
        Vec3 x{0.25F, 0.5F, 0.5F};
        for (int atom = 0; atom < atomCount; ++atom) {
            x += atom < 3 ? Vec3{0.125F, 0, 0} : 0.15F * unit(dice.inCube(1));
            xq.push_back(pack(cell.wrap(x), dice.inCube(1).x));
            if (atom < BondedTable::batchSize) terms.push_back({0, {atom, atom + 1, atom + 2, atom + 3, atom}});
        }
        std::iota(slotOf.begin(), slotOf.end(), 0);
    }

    BondedTerms view() {
        Particles particles{};
        particles.homeSlots = atomCount;
        particles.xq = xq.data();
        particles.slotOf = slotOf.data();
        particles.cell = &cell;
        particles.status = &status;
        return {particles, {terms.data()}, &function, pool.data(), 1, 100};
    }

    Function function;
    std::vector<float> pool;
    Cell cell{};
    Status status{};
    std::vector<Float4> xq;
    std::array<int, atomCount> slotOf{};
    std::vector<BondedTerm> terms;
};

TEST(CpuBonded, LanesAgreeWithSingleTerms) {
    const std::vector<std::pair<Function, std::vector<float>>> kinds{
        {Function::Bond, {0.1F, 100}},
        {Function::Angle, {2, 1}},
        {Function::UreyBradley, {2, 1, 0.2F, 50}},
        {Function::ProperDihedral, {0.5F, 1, 1}},
        {Function::PeriodicImproper, {-3, 0.2F, 6}},
        {Function::RyckaertBellemans, {1, -1, 0.5F, 0.4F, -0.3F, 0.2F}},
        {Function::Pair, {1e-6F, 1e-11F, 0.3F, 0.1F}}};
    const auto addBatch = pickForCpu([]<SimdLevel Level>() { return addBondedBatch<Level>; });
    Dice dice(21);
    for (int trial = 0; trial < 20 * std::ssize(kinds); ++trial) {
        const auto& [function, parameters] = kinds[trial % kinds.size()];
        Walk walk(function, parameters, dice);
        const BondedTerms terms = walk.view();
        std::array<Vec3, Walk::atomCount> expected{};
        double energy = 0, coulombEnergy = 0, virialXy = 0;
        for (int index = 0; index < BondedTable::batchSize; ++index) {
            const BondedResult term = terms.evaluate(index, [&](int slot, Vec3 force) { expected.at(slot) += force; });
            energy += term.energy;
            coulombEnergy += term.coulombEnergy;
            virialXy += term.virial[3];
        }

        std::array<Float4, Walk::atomCount> forces{};
        std::array<std::uint8_t, 2> touches{};
        BondedSums sums{};
        addBatch(terms, 0, {forces.data(), touches.data(), &sums});
        SCOPED_TRACE(info(function).name);
        ASSERT_NEAR(sums[sum::bonded(function)], energy, 1e-4);
        ASSERT_NEAR(sums[sum::coulombOf(function)], coulombEnergy, 1e-4);
        ASSERT_NEAR(sums[sum::virial + 3], virialXy, 1e-3);
        for (int atom = 0; atom < Walk::atomCount; ++atom)
            ASSERT_TRUE(
                isNear(forces.at(atom).xyz(), expected.at(atom).as<double>(), 1e-3 + 1e-4 * norm(expected.at(atom))));
        ASSERT_EQ(touches, (std::array<std::uint8_t, 2>{1, 1}));
    }
}

} // namespace
} // namespace mdmini
