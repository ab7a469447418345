#include "app/options.h"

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

TEST(Options, ExtensionsMayBeInCapitals) {
    EXPECT_EQ(fileNames(parse({"-s", "A.TPR", "-c", "b.Pdb", "-x", "C.XTC"}).files),
              "A.TPR md.log ener.edr traj.trr C.XTC b.Pdb");
}

TEST(Options, SwitchesAndNumbersTakeEveryForm) {
    const Options options =
        parse({"-v", "yes", "-notunepme", "-confout", "no", "-nsteps", "-1", "-nb", "g", "-resetstep", "0"});
    EXPECT_EQ(std::tuple(options.verbose, options.tunePme, options.writeStructure), std::tuple(true, false, false));
    EXPECT_EQ(options.nsteps, -1);
    EXPECT_EQ(options.resetStep, 0);
    EXPECT_EQ(options.resources.gpus.processor, Processor::Gpu);
    EXPECT_EQ(parse({"-nsteps", "-2"}).nsteps, std::nullopt);
}

TEST(Options, TheCommandMdrunMayComeFirstOrAfterSwitches) {
    EXPECT_TRUE(parse({"-v", "mdrun", "-s", "in"}).verbose);
    EXPECT_EQ(parse({"mdrun", "-deffnm", "mdrun"}).files.input, "mdrun.tpr");
}

TEST(Options, FlagsThatChangeNoResultGetANote) {
    const Options options =
        parse({"-pme", "cpu", "-rdd", "1.4", "-npme", "4", "-gpu_id", "0011", "-replex", "0", "-noddcheck"});
    const std::string notes = fmt::format("{}", fmt::join(options.notes, "\n"));
    for (const char* phrase :
         {"-pme cpu has no effect", "-rdd has no effect", "-ddcheck has no", "-npme 4 is taken as", "repeats an id"})
        EXPECT_TRUE(hasPhrase(notes, phrase));
}

TEST(Options, MistakesAreNamed) {
    const std::vector<std::pair<std::vector<std::string>, const char*>> mistakes{
        {{"-nstep", "5"}, "Unknown flag -nstep. Did you mean -nsteps?"},
        {{"-deffmn", "a"}, "Did you mean -deffnm?"},
        {{"-gpuid", "0"}, "Did you mean -gpu_id?"},
        {{"-notunepm"}, "Did you mean -notunepme?"},
        {{"-frobnicate"}, "-frobnicate. mdmini -h"},
        {{"-awh", "a", "-ei"}, "-ei (essential dynamics) or -awh"},
        {{"-plumed", "-multidir", "a", "b", "-replex", "5"}, "Leave out -replex or -plumed"},
        {{"-gpu_id", "0", "-gputasks", "0"}, "Both -gpu_id and -gputasks"},
        {{"-nb", "cpu", "-update", "gpu"}, "-update gpu asks for a GPU"},
        {{"grompp"}, "only command"},
        {{"-nonsteps"}, "Unknown flag -nonsteps"},
        {{"-v", "-nov"}, "-v is given twice"},
        {{"-nsteps"}, "-nsteps needs a value"},
        {{"-nsteps", "1e6"}, "whole number"},
        {{"-nsteps", "-3"}, "whole number"},
        {{"-dd", "2", "2"}, "three numbers"},
        {{"-dd", "2", "0", "1"}, "three numbers"},
        {{"-nb", "fpga"}, "auto, cpu or gpu"},
        {{"run.tpr"}, "belongs to no flag"},
        {{"-c", "out.esp"}, "only .gro, .pdb, .g96"},
        {{"-nb", "cpu", "-gpu_id", "0"}, "Keep one"},
        {{"-v", "run.tpr"}, "-v takes yes or no"},
        {{"-x", "a.tng"}, "Write a.xtc, and convert that afterwards"},
        {{"-rerun", "a.dcd"}, "there is no such file"}};
    for (const auto& mistake : mistakes) EXPECT_TRUE(failsWith(mistake.second, [&] { parse(mistake.first); }));
}

} // namespace
} // namespace mdmini
