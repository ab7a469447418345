// Describes the cores, NUMA nodes and PCI devices of a node, as hwloc finds them.
#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mdmini {

/// A set of CPUs, by the operating system's numbers. A CPU is what runs one thread; a core may have several.
using CpuSet = std::bitset<8192>;
using Core = std::vector<int>;

/// The layout of one node. It is empty if hwloc fails, and the queries must still give usable answers then.
struct Machine {
    static Machine discover();
    /// Reads what `lstopo --of xml` prints.
    static Machine fromXml(const std::string& xml);
    static std::string libraryVersion();

    /// Groups `cpus` by core. A CPU that hwloc does not know counts as a core of its own.
    std::vector<Core> coresWithin(const CpuSet& cpus) const;
    /// Returns the CPUs near a device, or all CPUs if the device is unknown.
    CpuSet cpusNear(const std::string& pciAddress) const;
    /// Returns the NUMA node of a device, or nothing unless exactly one is near it.
    std::optional<int> numaNodeOf(const std::string& pciAddress) const;

    std::string cpuModel;
    int packageCount = 0;
    std::vector<Core> cores; // neighbours share caches
    std::map<int, CpuSet> numaNodes;
    std::map<std::string, CpuSet> nearDevice; // by PCI address, as in 0000:3b:00.0
};

CpuSet setOf(const std::vector<int>& cpus);
/// Returns a list such as "0-3,8".
std::string listCpus(const CpuSet& cpus);

} // namespace mdmini
