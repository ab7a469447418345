// The cores, memory domains and PCI devices of a node, as hwloc finds them.
#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mdmini {

/// By the operating system's numbers. A CPU is what runs one thread; a core may have several.
using CpuSet = std::bitset<8192>;
using Core = std::vector<int>;

struct Machine {
    static Machine discover();
    /// From what `lstopo --of xml` prints.
    static Machine fromXml(const std::string& xml);
    static std::string libraryVersion();

    /// The cores with just these of their CPUs. One that hwloc does not know counts as a core of its own.
    std::vector<Core> coresWithin(const CpuSet& cpus) const;
    /// All CPUs if the device is unknown.
    CpuSet cpusNear(const std::string& pciAddress) const;
    /// None if the device is as near to several.
    std::optional<int> numaNodeOf(const std::string& pciAddress) const;

    std::string cpuModel;
    int packageCount = 0;
    std::vector<Core> cores; // neighbours share caches
    std::map<int, CpuSet> numaNodes;
    std::map<std::string, CpuSet> nearDevice; // by PCI address, as in 0000:3b:00.0
};

CpuSet setOf(const std::vector<int>& cpus);
/// Such as "0-3,8".
std::string listCpus(const CpuSet& cpus);

} // namespace mdmini
