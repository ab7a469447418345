// Energies at a geometry whose internal coordinates are known, and forces by finite differences.
#include "physics/bonded.h"

#include <functional>

#include "support/expect.h"

namespace mdmini {
namespace {

using Positions = std::array<Vec3, 5>;

struct Case {
    const char* name;
    std::function<float(const Vec3*, const float*, Vec3*)> formula;
    std::vector<float> parameters;
    double energy; // of `corner`
};

// Bonds of 0.3, 0.4 and 0.2 nm at right angles, so 0.5 nm from atom 0 to 2, and a dihedral of +60 degrees.
const Positions corner{{{0.3F, 0, 0}, {0, 0, 0}, {0, 0, 0.4F}, {0.1F, 0.17320508F, 0.4F}, {0.2F, 0.3F, 0.55F}}};

/// A map on which E = sin(phi) + 2 cos(psi) cos(phi).
std::vector<float> smoothMap() {
    constexpr int side = 72;
    constexpr float h = 2 * piF / side;
    std::vector<float> map{side};
    for (int a = 0; a < side; ++a) {
        for (int b = 0; b < side; ++b) {
            const float phi = h * static_cast<float>(a) - piF, psi = h * static_cast<float>(b) - piF;
            map.insert(map.end(), {std::sin(phi) + 2 * std::cos(psi) * std::cos(phi),
                                   h * (std::cos(phi) - 2 * std::cos(psi) * std::sin(phi)),
                                   -2 * h * std::sin(psi) * std::cos(phi), 2 * h * h * std::sin(psi) * std::sin(phi)});
        }
    }
    return map;
}

std::vector<Case> cases() {
    using namespace bonded;
    const double cosPsi = dot(unit(cross(corner[2] - corner[1], corner[3] - corner[2])),
                              unit(cross(corner[3] - corner[2], corner[4] - corner[3])));
    const auto fromOrigin = [](auto restraint) {
        return [=](const Vec3* r, const float* p, Vec3* f) { return restraint(r[0], p, f[0]); };
    };
    return {
        {"harmonic bond", harmonicBond<float>, {0.2F, 100}, 0.5},
        {"GROMOS bond", gromosBond, {0.04F, 400}, 0.25},
        {"Morse", morseBond, {0.2F, 3, 10}, 3 * square(1 - std::exp(-1))},
        {"cubic bond", cubicBond, {0.2F, 100, 2}, 1.2},
        {"FENE", feneBond, {0.6F, 10}, -1.8 * std::log(0.75)},
        {"restraint, too close", distanceRestraint, {0.5F, 0.6F, 0.7F, 100}, 2},
        {"restraint, too far", distanceRestraint, {0.1F, 0.2F, 0.7F, 100}, 0.5},
        {"restraint, linear part", distanceRestraint, {0, 0.05F, 0.1F, 100}, 0.125 + 5 * 0.2},
        {"harmonic angle", harmonicAngle<float>, {1, 8}, 4 * square(pi / 2 - 1)},
        {"GROMOS angle", gromosAngle, {0.5F, 8}, 1},
        {"restricted angle", restrictedAngle, {piF / 3, 8}, 1},
        {"linear angle", linearAngle, {8, 0.5F}, 4 * 0.0625},
        {"bond-bond", bondBondCross, {0.2F, 0.2F, 50}, 1},
        {"bond-angle", bondAngleCross, {0.2F, 0.2F, 0.3F, 50}, 3},
        {"Urey-Bradley", ureyBradley<float>, {piF / 2, 8, 0.3F, 100}, 2},
        {"quartic angle", quarticAngle, {piF / 2 - 0.5F, 1, 2, 4, 8, 16}, 5},
        {"periodic dihedral", periodicDihedral<float>, {piF / 3, 2, 2}, 3},
        {"Ryckaert-Bellemans", ryckaertBellemans<float>, {1, -2, 4, -8, 16, -32}, 6},
        {"restricted dihedral", restrictedDihedral, {piF / 2, 6}, 1},
        {"bending-torsion", bendingTorsion, {0.5F, 1, 2, 4, 8, 16}, 2.5},
        {"harmonic dihedral, wrapped", harmonicDihedral, {piF / 3 + 0.5F - 2 * piF, 8}, 1},
        {"dihedral restraint", dihedralRestraint, {piF / 3 + 1, 0.5F, 8}, 1},
        {"angle restraint", angleRestraint<4>, {piF / 6, 2, 1}, 2},
        {"angle restraint to z", angleRestraint<2>, {piF / 3, 2, 2}, 1},
        {"CMAP", correctionMap, smoothMap(), std::sqrt(0.75) + cosPsi},
        {"listed Lennard-Jones", listedLj<float>, {7.29e-4F, 3 * square(7.29e-4F)}, 2},
        {"listed Coulomb", [](const Vec3* r, const float* p, Vec3* f) { return listedCoulomb(r, p[0], f); }, {0.6F}, 2},
        {"position restraint", fromOrigin(positionRestraint), {100, 50, 20}, 4.5},
        {"flat bottom", fromOrigin(flatBottomRestraint), {1, 1, 0, 0.1F, 100}, 2},
        {"inverted flat bottom", fromOrigin(flatBottomRestraint), {1, 1, 1, -0.6F, 100}, 4.5},
    };
}

double energyOf(const Case& term, const Positions& r) {
    Positions ignored{};
    return term.formula(r.data(), term.parameters.data(), ignored.data());
}

TEST(Bonded, EnergiesHaveTheirClosedForms) {
    for (const Case& term : cases()) EXPECT_NEAR(energyOf(term, corner), term.energy, 2e-5) << term.name;
}

TEST(Bonded, ForcesAreMinusTheGradient) {
    constexpr float h = 5e-4F;
    Dice dice(3);
    for (const Case& term : cases()) {
        for (int trial = 0; trial < 10; ++trial) {
            Positions r = corner, f{};
            for (Vec3& position : r) position += dice.inCube(0.025);
            term.formula(r.data(), term.parameters.data(), f.data());
            for (std::size_t atom = 0; atom < r.size(); ++atom) {
                DVec3 expected{};
                for (int axis = 0; axis < 3; ++axis) {
                    Positions ahead = r, behind = r;
                    ahead[atom][axis] += h;
                    behind[atom][axis] -= h;
                    expected[axis] = (energyOf(term, behind) - energyOf(term, ahead)) / (2 * h);
                }
                ASSERT_TRUE(isNear(f[atom], expected, 0.01 + 1e-3 * norm(expected))) << term.name << ", atom " << atom;
            }
        }
    }
}

TEST(Bonded, AtomsInLineFeelNoUndefinedForce) {
    const Positions line{{{0, 0, 0}, {0.1F, 0, 0}, {0.2F, 0, 0}, {0.3F, 0, 0}}};
    const std::array parameters{piF, 100.F, 2.F};
    Positions f{};
    EXPECT_NEAR(bonded::harmonicAngle(line.data(), parameters.data(), f.data()), 0, 1e-9);
    EXPECT_TRUE(std::isfinite(bonded::periodicDihedral(line.data(), parameters.data(), f.data())));
    EXPECT_EQ(f, Positions{});
}

} // namespace
} // namespace mdmini
