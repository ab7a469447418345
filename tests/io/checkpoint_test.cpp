#include "io/checkpoint.h"

#include "support/expect.h"
#include "support/systems.h"

namespace mdmini {
namespace {

RunInput coupledGas() {
    RunInput input = idealGas(2, 4, 300);
    input.parameters.tcoupl = mdp::Tcoupl::NoseHoover;
    input.parameters.pcoupl = mdp::Pcoupl::ParrinelloRahman;
    return input;
}

/// Its doubles do not fit a float.
Checkpoint madeUpCheckpoint() {
    Checkpoint c;
    c.state = {.step = 5'000'000'007,
               .box = {{4.1, 0, 0}, {0.1, 4.2, 0}, {0.2, 0.3, 4.3}},
               .boxVelocity = 0.01 * DMat3::identity(),
               .pressure = 1.1 * DMat3::identity(),
               .baths = {{0.7 * DMat3::identity(), 0, {0.4}, {0.6}}},
               .hasKinetic = true,
               .x = {{1, 2, 3}, {-0.5F, 0, 9}},
               .v = {{0.25F, 0, -1}, {2, 2, 2}}};
    c.time = 12.3;
    c.part = 4;
    c.energies = {2, {3, {1.1, 2.2}, {0.1, 0.2}}, {30, {11.1, 22.2}, {}}, 25, 300};
    c.files = {{"é.log", 6'000'000'000, 3, md5Of("abc")}};
    c.settings = {{"dt", "0.002"}, {"ref-t", "300 310"}};
    c.anchor = c.state;
    c.anchor->step -= 7;
    c.anchor->x[0].x = 1.5F;
    return c;
}

std::string listed(const State& s) {
    std::string text = fmt::format("{} {} {} {} {}", s.step, s.hasKinetic, s.velocitiesLag, s.baths.at(0).friction[0],
                                   s.baths.at(0).frictionIntegral[0]);
    for (const DMat3& m : {s.box, s.boxVelocity, s.pressure, s.baths.at(0).kinetic})
        for (const DVec3 row : {m.x, m.y, m.z}) text += fmt::format(" {} {} {}", row.x, row.y, row.z);
    for (const std::vector<Vec3>& vectors : {s.x, s.v})
        for (const Vec3 value : vectors) text += fmt::format(" {} {} {}", value.x, value.y, value.z);
    return text;
}

std::string listed(const Checkpoint& c) {
    const EnergyHistory& e = c.energies;
    const FileMark& file = c.files.at(0);
    return fmt::format("{} | {} | {} {} {} | {} {} {} {} {} {} {} {} | {} {} {} {}", listed(c.state),
                       listed(c.anchor.value()), c.time, c.part, c.settings, e.termCount, e.sinceFrame.samples,
                       e.sinceFrame.total, e.sinceFrame.squaredDeviations, e.wholeRun.samples, e.wholeRun.total,
                       e.stepsSinceFrame, e.steps, file.name, file.size, file.checked, file.md5);
}

TEST(Cpt, KeepsEveryBit) {
    const std::string bytes = encodeCheckpoint(madeUpCheckpoint(), coupledGas(), "mdmini");
    EXPECT_EQ(listed(parseCheckpoint(bytes, "a.cpt")), listed(madeUpCheckpoint()));
}

TEST(Cpt, KeepsTheStateAndFilesOfForceTermsInVersion2) {
    Checkpoint written = madeUpCheckpoint();
    EXPECT_TRUE(hasPhrase(encodeCheckpoint(written, coupledGas(), "mdmini"), "mdmini checkpoint 1 "));
    written.state.terms = {{"work", {0.1, -2}}, {"empty", {}}};
    written.anchor->terms = {{"work", {0.3, 4}}, {"empty", {}}};
    written.termFiles = {{"trap", {"md_trap.xvg", 9, 3, md5Of("def")}}};
    const std::string bytes = encodeCheckpoint(written, coupledGas(), "mdmini");
    EXPECT_TRUE(hasPhrase(bytes, "mdmini checkpoint 2 "));
    const Checkpoint read = parseCheckpoint(bytes, "a.cpt");
    EXPECT_EQ(listed(read), listed(written));
    EXPECT_EQ(read.state.terms, written.state.terms);
    EXPECT_EQ(read.anchor->terms, written.anchor->terms);
    EXPECT_EQ(read.termFiles.at("trap").md5, md5Of("def"));
}

// The file is from mdmini 0.2.0. Never write it again: every later release must open it whole.
TEST(Cpt, ReadsVersion1) {
    EXPECT_EQ(listed(parseCheckpoint(InputFile("tests/io/version1.cpt").bytes(), "a.cpt")), listed(madeUpCheckpoint()));
}

TEST(Cpt, AnyCutOrChangedByteAfterTheProgramsNameIsFound) {
    const std::string whole = encodeCheckpoint(madeUpCheckpoint(), coupledGas(), "mdmini 1");
    for (std::size_t at = 16; at < whole.size(); ++at) {
        std::string changed = whole;
        changed[at] = static_cast<char>(changed[at] + 1);
        EXPECT_TRUE(failsWith("a.cpt", [&] { parseCheckpoint(whole.substr(0, at), "a.cpt"); })) << at;
        EXPECT_TRUE(failsWith("a.cpt", [&] { parseCheckpoint(changed, "a.cpt"); })) << at;
    }
}

} // namespace
} // namespace mdmini
