// The files are laid out as the kernel's documents on cgroup v1 and v2 describe them.
#include "hardware/cpu_quota.h"

#include <fstream>

#include "support/expect.h"

namespace mdmini {
namespace {

double quotaWith(std::initializer_list<std::pair<const char*, const char*>> files) {
    const std::filesystem::path root = testing::TempDir() + "mdmini-cgroup";
    for (const auto& [name, text] : files) {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name) << text;
    }
    const double cpus = findCpuQuota(root).cpus;
    std::filesystem::remove_all(root);
    return cpus;
}

TEST(CpuQuota, IsTheTightestOnTheWayToTheOwnGroup) {
    EXPECT_EQ(quotaWith({{"proc/self/cgroup", "0::/jobs/7/step\n"},
                         {"sys/fs/cgroup/jobs/cpu.max", "800000 100000\n"},
                         {"sys/fs/cgroup/jobs/7/cpu.max", "250000 100000\n"},
                         {"sys/fs/cgroup/jobs/7/step/cpu.max", "max 100000\n"},
                         {"sys/fs/cgroup/other/cpu.max", "100000 100000\n"}}),
              2.5);
    EXPECT_EQ(quotaWith({{"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n"},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000\n"},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n"}}),
              3);
    EXPECT_EQ(quotaWith({{"proc/self/cgroup", "4:cpu:/\n"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
              HUGE_VAL);
}

} // namespace
} // namespace mdmini
