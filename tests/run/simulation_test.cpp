// Several simulations in one process.
#include "run/simulation.h"

#include <future>

#include <unistd.h>

#include "app/options.h"
#include "support/backends.h"
#include "support/expect.h"

namespace mdmini {
namespace {

namespace fs = std::filesystem;

/// The example with -reprod, in a folder of its own. The two variants differ in their threads, mesh and length.
class Example {
public:
    Example(int variant, std::optional<int> gpu) {
        static std::atomic<int> count;
        folder_ = fs::temp_directory_path() / fmt::format("mdmini-{}-{}", getpid(), ++count);
        fs::create_directory(folder_);
        const int steps = (gpu ? 2000 : 22) + variant;
        std::vector<std::string> flags{"mdmini",  "-s",      fs::absolute(examplePath),
                                       "-reprod", "-nsteps", std::to_string(steps)};
        if (variant == 1) flags.insert(flags.end(), {"-pmegrid", "48", "50", "54"});
        simulation_.emplace(Job(parseOptions(flags), folder_), ranks_);
        simulation_->load(gpu, 1 + variant);
        simulation_->start();
    }
    ~Example() { fs::remove_all(folder_); }
    Example(const Example&) = delete;
    Example& operator=(const Example&) = delete;

    /// Returns whether there is more to do.
    bool advance() { return goesOn_ = goesOn_ && !simulation_->advance(); }

    /// Runs to the end, and returns a checksum of each output.
    std::vector<Md5> finish() {
        while (advance()) {}
        std::vector<Md5> sums;
        for (const char* name : {"ener.edr", "traj_comp.xtc", "confout.gro"})
            sums.push_back(md5Of(InputFile(folder_ / name).bytes()));
        EXPECT_EQ(parseCheckpoint(InputFile(folder_ / "state.cpt").bytes(), "state.cpt").files.at(0).name, "md.log");
        return sums;
    }

private:
    fs::path folder_;
    Ranks ranks_;
    std::optional<Simulation> simulation_;
    bool goesOn_ = true;
};

using Simulations = OnBackend;
RUN_ON_BOTH_BACKENDS(Simulations);

TEST_P(Simulations, TwoAtOnceEachGiveTheBytesThatTheyGiveAlone) {
    const auto runWhole = [device = gpu()](int variant) { return Example(variant, device).finish(); };
    const std::vector<Md5> first = runWhole(0), second = runWhole(1);
    ASSERT_NE(first, second);

    auto onAnotherThread = std::async(std::launch::async, runWhole, 1);
    EXPECT_EQ(runWhole(0), first);
    EXPECT_EQ(onAnotherThread.get(), second);

    Example one(0, gpu()), other(1, gpu()); // These two take turns on this thread.
    while (one.advance() && other.advance()) {}
    EXPECT_EQ(one.finish(), first);
    EXPECT_EQ(other.finish(), second);
}

} // namespace
} // namespace mdmini
