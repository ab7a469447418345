#include "comm/launch.h"

#include <cstdlib>
#include <filesystem>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "build_settings.h"
#include "comm/ranks.h"
#include "io/file.h"

namespace mdmini {

namespace {

/// On SIGTERM or SIGINT, Open MPI's launcher kills its ranks within a second: too soon for a checkpoint. So it runs as
/// a child that never sees those, and this process turns them into one that it passes on. Returns only in the child.
void standBetweenSignalsAndLauncher() {
    sigset_t awaited{};
    sigemptyset(&awaited);
    for (const int number : {SIGTERM, SIGINT}) sigaddset(&awaited, number);
    sigset_t ofChild = awaited;
    sigaddset(&awaited, SIGCHLD);
    std::signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to wait for
    sigprocmask(SIG_BLOCK, &awaited, nullptr);
    const pid_t parent = getpid(), child = fork();
    if (child < 0) throw Error("Cannot start the MPI launcher: {}. Check ulimit -u.", systemReason());
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) std::_Exit(EXIT_FAILURE);
        sigprocmask(SIG_SETMASK, &ofChild, nullptr);
        return;
    }
    int status = 0;
    for (int number = 0; waitpid(child, &status, WNOHANG) == 0;)
        if (sigwait(&awaited, &number) == 0 && number != SIGCHLD) kill(child, relayedStopSignal);
    std::_Exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

} // namespace

void launchRanks(int ranks, const std::vector<std::string>& arguments) {
    // These tell Open MPI 4 and 5 to set no limit on slots, bind nothing, print no banner after mdmini's own error, and
    // let root do what it can do without the launcher. Other launchers ignore them, and the user's own win.
    for (const auto& [name, value] : {std::pair{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                      {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                      {"OMPI_MCA_orte_execute_quiet", "1"},
                                      {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                                      {"PRTE_MCA_hwloc_default_binding_policy", "none"},
                                      {"PRTE_MCA_prte_execute_quiet", "1"},
                                      {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                      {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}})
        setenv(name, value, 0);
    setenv(launchedByMdmini, "1", 1);

    const bool installed = access(MDMINI_MPIEXEC, X_OK) == 0; // the program may have been copied to another machine
    std::vector<std::string> words{installed ? MDMINI_MPIEXEC : "mpiexec", "-n", std::to_string(ranks),
                                   std::filesystem::read_symlink("/proc/self/exe")};
    words.insert(words.end(), arguments.begin() + 1, arguments.end());
    std::vector<char*> pointers(words.size() + 1, nullptr);
    for (std::size_t k = 0; k < words.size(); ++k) pointers[k] = words[k].data();
    if (Ranks::libraryVersion().value_or("").starts_with("Open MPI")) standBetweenSignalsAndLauncher();
    execvp(pointers[0], pointers.data());
    throw Error("Cannot start {} ranks with {}: {}. Put the mpiexec of the MPI that mdmini -version names on the PATH, "
                "or run on one rank.",
                ranks, words[0], systemReason());
}

} // namespace mdmini
