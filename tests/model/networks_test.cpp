// Cutting a set of constraints into pieces must not change what LINCS does with it.
#include "model/networks.h"

#include "support/expect.h"

namespace mdmini {
namespace {

struct OneThread {
    template <class Visit> static void forEach(Span span, Visit visit) {
        for (int i = span.begin; i < span.end; ++i) visit(i);
    }
    static bool any(bool flag) { return flag; }
};

/// A chain with side branches and a bridge between its far ends. Its bends are slight, so that the terms
/// of the series fall slowly and even the last that an atom can feel shows in its bits.
struct Polymer {
    Polymer(int atomCount, bool withTriangles, Dice& dice) {
        const auto join = [&](int a, int b) { bonds.push_back({a, b, norm(x[a] - x[b]) - 0.001F}); };
        x.push_back({});
        for (int atom = 1, tip = 0; atom < atomCount; ++atom) {
            const bool branches = tip > 0 && tip == atom - 1 && dice.below(5) == 0;
            x.push_back(x[tip] + (branches ? Vec3{0, 0.1F, 0} : Vec3{0.15F, 0, 0}) + dice.inCube(0.02));
            join(tip, atom);
            if (branches && withTriangles) join(bonds[bonds.size() - 2].first, atom);
            if (!branches) tip = atom;
        }
        join(7, atomCount - 9);
        for (int atom = 0; atom < atomCount; ++atom) {
            inverseMass.push_back(static_cast<float>(dice.uniform(0.07, 0.09)));
            v.push_back(dice.gaussian(1));
        }
    }

    std::vector<Vec3> x, v;
    std::vector<float> inverseMass;
    std::vector<DistanceConstraint> bonds;
};

struct Solution {
    std::vector<Vec3> v;
    std::vector<int> owners;
    Tensor virial{};
    std::size_t networkCount;
};

Solution solve(const Polymer& polymer, NetworkMethod method, const NetworkPlan& plan) {
    ConstraintTable table;
    table.method = method;
    addNetworks(table, {polymer.bonds}, polymer.inverseMass, plan);
    std::vector<LinkScratch> scratch(table.links.size());
    std::vector<float> matrix(table.couplings.size());
    std::vector<Vec3> v;
    for (const NetworkMember& member : table.members) v.push_back(polymer.v[member.atom]);
    const NetworkSolver solver{method,
                               table.members.data(),
                               table.links.data(),
                               table.ends.data(),
                               table.couplings.data(),
                               table.colours.data(),
                               scratch.data(),
                               matrix.data(),
                               v.data()};

    Solution solution{polymer.v, std::vector<int>(polymer.v.size()), {}, table.networks.size()};
    for (const Network& net : table.networks) {
        solver.prepare(OneThread{}, net, [&](const NetworkLink& link) {
            return polymer.x[table.members[link.head].atom] - polymer.x[table.members[link.tail].atom];
        });
        for (int k = 0; k < plan.solvesPerStep; ++k) solver.constrain(OneThread{}, net, 0.004F);
        std::ranges::transform(solution.virial, solver.virial(OneThread{}, net, 1), solution.virial.begin(),
                               std::plus{});
    }
    for (std::size_t k = 0; k < v.size(); ++k) {
        if (table.members[k].borrowed) continue;
        solution.v[table.members[k].atom] = v[k];
        ++solution.owners[table.members[k].atom];
    }
    return solution;
}

TEST(Networks, PiecesGiveTheBitsOfTheWholeSet) {
    for (unsigned seed = 0; seed < 24; ++seed) {
        Dice dice(seed);
        const Polymer polymer(900, seed % 2 == 0, dice);
        const NetworkMethod lincs{false, 1 + dice.below(4), dice.below(3), 0};
        const int solves = 1 + dice.below(2);
        const Solution whole = solve(polymer, lincs, {solves, false, 10000}),
                       cut = solve(polymer, lincs, {solves, false, 32});
        ASSERT_EQ(whole.networkCount, 1);
        ASSERT_GT(cut.networkCount, 2);
        ASSERT_FALSE(whole.v == polymer.v);
        EXPECT_EQ(cut.owners, whole.owners);
        EXPECT_TRUE(cut.v == whole.v) << "seed " << seed;
        EXPECT_NEAR(cut.virial[0], whole.virial[0], 1e-4 * std::abs(whole.virial[0]));
    }
}

TEST(Networks, ShakeIsNotCut) {
    Dice dice(1);
    const Polymer polymer(300, false, dice);
    ConstraintTable table;
    table.method.shake = true;
    addNetworks(table, {polymer.bonds}, polymer.inverseMass, {1, false, 32});
    EXPECT_EQ(table.networks.size(), 1);
}

} // namespace
} // namespace mdmini
