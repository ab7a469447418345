#include "domain/launch.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <unistd.h>

#include "build_settings.h"
#include "system/error.h"

namespace mdmini {

void launchRanks(int ranks, const std::vector<std::string>& arguments) {
    // For Open MPI 4 and 5: no limit on slots, no binding, no banner after mdmini's own error, and
    // root may do what it can do without the launcher. Other launchers ignore these, and the user's own win.
    for (const auto& [name, value] : {std::pair{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                      {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                      {"OMPI_MCA_orte_execute_quiet", "1"},
                                      {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                                      {"PRTE_MCA_hwloc_default_binding_policy", "none"},
                                      {"PRTE_MCA_prte_execute_quiet", "1"},
                                      {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                      {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}})
        setenv(name, value, 0);

    const bool installed = access(MDMINI_MPIEXEC, X_OK) == 0; // the program may have been copied to another machine
    std::vector<std::string> words{installed ? MDMINI_MPIEXEC : "mpiexec", "-n", std::to_string(ranks),
                                   std::filesystem::read_symlink("/proc/self/exe")};
    words.insert(words.end(), arguments.begin() + 1, arguments.end());
    std::vector<char*> pointers(words.size() + 1, nullptr);
    for (std::size_t k = 0; k < words.size(); ++k) pointers[k] = words[k].data();
    execvp(pointers[0], pointers.data());
    throw Error("Cannot start {} ranks with {}: {}. Install Open MPI's launcher (openmpi-bin), or run on one rank.",
                ranks, words[0], std::generic_category().message(errno));
}

} // namespace mdmini
