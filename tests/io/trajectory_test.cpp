// Round trips and damaged files. tests/program compares the bytes with GROMACS's.
#include "io/edr.h"
#include "io/gro.h"
#include "io/trr.h"
#include "io/xtc.h"
#include "support/expect.h"

namespace mdmini {
namespace {

/// A walk with steps of very different sizes, which exercises runs and changes of width.
Frame randomWalk(int atoms, double jump, Dice& dice) {
    Frame frame{7, 0.25, Mat3::diagonal({3, 4, 5}), {}, {}, {}};
    Vec3 x{};
    for (int a = 0; a < atoms; ++a)
        frame.x.push_back(x = dice.below(5) == 0 ? dice.inCube(jump)
                                                 : x + dice.inCube(std::pow(10, dice.uniform(-2.5, -0.5))));
    return frame;
}

TEST(Xtc, KeepsEveryPositionToItsPrecision) {
    Dice dice(9);
    for (int trial = 0; trial < 200; ++trial) {
        const auto precision = static_cast<float>(std::pow(10, 1 + dice.below(5)));
        const Frame frame = randomWalk(1 + dice.below(200), trial % 4 == 0 ? 400 : 5, dice);
        const std::string bytes = encodeXtcFrame(frame, precision);
        XdrReader in(bytes, "walk.xtc");
        const Frame read = decodeXtcFrame(in);
        ASSERT_TRUE(in.rest().empty());
        ASSERT_EQ(std::tuple(read.step, read.time, read.box, read.x.size()),
                  std::tuple(frame.step, frame.time, frame.box, frame.x.size()));
        for (std::size_t a = 0; a < frame.x.size(); ++a)
            ASSERT_TRUE(isNear(read.x[a], frame.x[a].as<double>(), 0.87 / precision + 2e-7 * norm(frame.x[a])));
    }
}

TEST(Xtc, RefusesACoordinateThatDoesNotFit) {
    Dice dice(10);
    Frame frame = randomWalk(20, 5, dice);
    frame.x[3].y = 3e6;
    EXPECT_TRUE(failsWith("does not fit", [&] { encodeXtcFrame(frame, 1000); }));
}

TEST(Trajectories, EveryTruncationIsAnError) {
    Dice dice(11);
    const Frame frame = randomWalk(30, 5, dice);
    for (const auto& format :
         {std::pair{encodeXtcFrame(frame, 1000), &decodeXtcFrame}, {encodeTrrFrame(frame), &decodeTrrFrame}}) {
        for (std::size_t size = 0; size < format.first.size(); ++size) {
            XdrReader in(std::string_view(format.first).substr(0, size), "cut");
            ASSERT_TRUE(failsWith("cut is truncated or damaged", [&] { format.second(in); })) << size;
        }
    }
}

TEST(Gro, ReadsAnyPrecisionAndLineEnd) {
    for (std::string_view text :
         {"water t=   2.50000 step= 40\n 1\n    1SOL     OW    1   0.125 -11.500-100.250\n 3 4 5 0 0 1 0 0 2\n",
          "water t= 2.5 step= 40\r\n1\r\n    1SOL     OW    1   0.12500 -11.50000-100.25000\r\n3 4 5 0 0 1 0 0 "
          "2\r\n\r\n",
          "a t=2.5 step=40\n1\n    1SOL     OW    1   0.125 -11.500-100.250  0.1000  0.2000  0.3000\n3 4 5 0 0 1 0 0 "
          "2"}) {
        const Frame frame = decodeGroFrame(text, "water.gro");
        EXPECT_EQ(frame.x, (std::vector<Vec3>{{0.125F, -11.5F, -100.25F}}));
        EXPECT_EQ(frame.box, (Mat3{{3, 0, 0}, {1, 4, 0}, {0, 2, 5}}));
        EXPECT_EQ(std::pair(frame.step, frame.time), std::pair(std::int64_t{40}, 2.5));
        EXPECT_EQ(text, "");
    }
}

TEST(Gro, HasEveryAtomOfALargeSystemInItsPlace) {
    constexpr int count = 100003;
    Topology top;
    top.atomCount = count;
    MoleculeType& argon = top.moleculeTypes.emplace_back();
    argon.atoms.emplace_back().name = "AR";
    argon.residues.emplace_back().name = "AR";
    top.blocks.emplace_back().count = count;
    Frame frame;
    frame.box = {{2000, 0, 0}, {0, 2000, 0}, {0, 0, 2000}};
    for (int atom = 0; atom < count; ++atom) frame.x.push_back(IVec3{atom % 1000, atom / 1000, 1}.as<float>());
    const std::string written = encodeGro(top, frame);
    EXPECT_NE(written.find("\n    3AR      AR    3   2.000 100.000   1.000\n 2000.00000"), std::string::npos);
    std::string_view text = written;
    EXPECT_EQ(decodeGroFrame(text, "argon.gro").x, frame.x);
}

TEST(Gro, QuotesTheLineThatItCannotRead) {
    std::string_view text = "water\n2\n    1SOL     OW    1   0.125   1.500   0.250\n 3.0 4.0 5.0\n";
    EXPECT_TRUE(
        failsWith("where an atom should be, it has \" 3.0 4.0 5.0\"", [&] { decodeGroFrame(text, "water.gro"); }));
}

TEST(EnergySums, HoldTheTotalAndTheSquaredDeviations) {
    EnergySums sums;
    for (const double value : {2, 4, 4, 4, 5, 5, 7, 9}) sums.add({{"Potential", "kJ/mol", value}});
    EXPECT_DOUBLE_EQ(sums.total[0], 40);
    EXPECT_DOUBLE_EQ(sums.squaredDeviations[0], 32);
}

} // namespace
} // namespace mdmini
