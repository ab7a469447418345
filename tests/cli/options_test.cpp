#include "cli/options.h"

#include "support/expect.h"

namespace mdmini {
namespace {

Options parse(std::vector<std::string> words) {
    words.insert(words.begin(), "mdmini");
    return parseOptions(words);
}

std::string fileNames(const Files& f) {
    return fmt::format("{} {} {} {} {} {}", f.input.string(), f.log.string(), f.energies.string(),
                       f.trajectory.string(), f.compressed.string(), f.structure.string());
}

TEST(Options, FilesAreNamedAsMdrunNamesThem) {
    EXPECT_EQ(fileNames(parse({}).files), "topol.tpr md.log ener.edr traj.trr traj_comp.xtc confout.gro");
    EXPECT_EQ(fileNames(parse({"-deffnm", "step6.0", "-s", "in", "--x", "t.xtc", "-o"}).files),
              "in.tpr step6.0.log step6.0.edr step6.0.trr t.xtc step6.0.gro");
}

TEST(Options, SwitchesAndNumbersTakeEveryForm) {
    const Options options =
        parse({"-v", "yes", "-notunepme", "-confout", "no", "-nsteps", "-1", "-nb", "g", "-resetstep", "0"});
    EXPECT_EQ(std::tuple(options.verbose, options.tunePme, options.writeStructure), std::tuple(true, false, false));
    EXPECT_EQ(options.nsteps, -1);
    EXPECT_EQ(options.resetStep, 0);
    EXPECT_EQ(options.processor, Processor::Gpu);
    EXPECT_EQ(parse({"-nsteps", "-2"}).nsteps, std::nullopt);
}

TEST(Options, MistakesAreNamed) {
    const std::vector<std::pair<std::vector<std::string>, const char*>> mistakes{
        {{"-nstep", "5"}, "Unknown flag -nstep"},  {{"-nonsteps"}, "Unknown flag -nonsteps"},
        {{"-v", "-nov"}, "-v is given twice"},     {{"-nsteps"}, "-nsteps needs a value"},
        {{"-nsteps", "1e6"}, "whole number"},      {{"-nsteps", "-3"}, "whole number"},
        {{"-dd", "2", "2"}, "three numbers"},      {{"-dd", "2", "0", "1"}, "three numbers"},
        {{"-nb", "fpga"}, "auto, cpu or gpu"},     {{"run.tpr"}, "belongs to no flag"},
        {{"-c", "out.pdb"}, "only .gro"},          {{"-nb", "cpu", "-gpu_id", "0"}, "Keep one"},
        {{"-v", "run.tpr"}, "-v takes yes or no"}, {{"-rerun", "a.pdb"}, "no .xtc, .trr or .gro"}};
    for (const auto& mistake : mistakes) EXPECT_TRUE(failsWith(mistake.second, [&] { parse(mistake.first); }));
}

} // namespace
} // namespace mdmini
