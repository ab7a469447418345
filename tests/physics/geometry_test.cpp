#include "physics/box.h"
#include "physics/pme.h"
#include "physics/virtual_site.h"
#include "support/expect.h"

namespace mdmini {
namespace {

TEST(PeriodicBox, NearestImageIsTheShortestOfAll) {
    Dice dice(4);
    for (int trial = 0; trial < 3000; ++trial) {
        const DMat3 vectors = dice.triclinicBox(3);
        const Vec3 d = dice.inCube(10);
        ASSERT_NEAR(norm(Box::from(vectors).nearestImage(d)), norm(shortestImage(d.as<double>(), vectors)), 1e-5);
    }
}

TEST(PeriodicBox, WrappingMovesAPointIntoTheBrickByBoxVectors) {
    Dice dice(5);
    for (int trial = 0; trial < 1000; ++trial) {
        const DMat3 vectors = dice.triclinicBox(3);
        const Vec3 x = dice.inCube(10), wrapped = Box::from(vectors).wrap(x);
        for (int axis = 0; axis < 3; ++axis)
            ASSERT_NEAR(wrapped[axis], vectors[axis][axis] / 2, vectors[axis][axis] / 2 + 1e-5);
        ASSERT_LT(norm(shortestImage((wrapped - x).as<double>(), vectors)), 1e-5);
    }
}

TEST(PeriodicBox, ReducingTheTiltKeepsTheLattice) {
    EXPECT_EQ(reduceTilt({{4, 0, 0}, {3, 4, 0}, {0, -2.5, 4}}), (DMat3{{4, 0, 0}, {-1, 4, 0}, {-1, 1.5, 4}}));
}

TEST(BSpline, HasTheTextbookValuesAtAKnot) {
    const Spline<4> cubic(0);
    const std::array weights{1 / 6.0, 4 / 6.0, 1 / 6.0, 0.0}, slopes{-0.5, 0.0, 0.5, 0.0};
    for (int k = 0; k < 4; ++k) {
        EXPECT_NEAR(cubic.weight[k], weights[k], 1e-7);
        EXPECT_NEAR(cubic.slope[k], slopes[k], 1e-7);
    }
    EXPECT_NEAR(Spline<5>(0).weight[1], 11 / 24.0, 1e-7);
    EXPECT_NEAR(Spline<6>(0).weight[2], 66 / 120.0, 1e-7);
}

TEST(MeshPoint, StaysOnTheMeshWhateverThePosition) {
    const Box box = Box::from(DMat3::diagonal({3, 3, 3}));
    for (const float x : {-1e-9F, 3.F, -1e30F, HUGE_VALF, std::nanf("")}) {
        const int cell = MeshPoint({x, x, x}, box, {25, 25, 25}).cell.x;
        EXPECT_TRUE(cell >= 0 && cell < 25) << x;
    }
}

// Whatever the parents' move, their shares of a force must do the same work as the force does on the site.
TEST(VirtualSite, SharedForcesDoTheSameWork) {
    constexpr float h = 2e-3F;
    Dice dice(6);
    for (const SiteShape shape : {SiteShape::Linear, SiteShape::AlongBond, SiteShape::FixedDistance,
                                  SiteShape::FixedAngle, SiteShape::OutOfPlane, SiteShape::AlongNormal}) {
        for (int trial = 0; trial < 20; ++trial) {
            const SiteRule rule{shape, 0.4F, 0.7F, -0.6F};
            const SiteArms r{Vec3{1, 0, 0} + dice.inCube(0.2), Vec3{0, 1, 0} + dice.inCube(0.2),
                             Vec3{0, 0, 1} + dice.inCube(0.2)};
            const SiteArms move{dice.inCube(1), dice.inCube(1), dice.inCube(1)};
            const Vec3 force = dice.inCube(1);
            const auto siteAt = [&](float t) {
                return rule.place({r.j + t * move.j, r.k + t * move.k, r.l + t * move.l});
            };
            const SiteArms share = rule.share(r, force);
            ASSERT_NEAR(dot(share.j, move.j) + dot(share.k, move.k) + dot(share.l, move.l),
                        dot(force, siteAt(h) - siteAt(-h)) / (2 * h), 3e-4);
        }
    }
}

TEST(Box, WrappingAgainChangesNoBit) {
    Dice dice(9);
    for (int trial = 0; trial < 5000; ++trial) {
        const Box box = Box::from(dice.triclinicBox(3));
        const Vec3 vertex = IVec3{dice.below(3) - 1, dice.below(3) - 1, dice.below(3) - 1}.as<float>() * box.vectors;
        const Vec3 once = box.wrap(vertex + dice.inCube(std::pow(10, dice.uniform(-8, -4))));
        EXPECT_TRUE(box.wrap(once) == once) << trial;
    }
}

} // namespace
} // namespace mdmini
