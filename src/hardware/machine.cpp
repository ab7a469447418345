#include "hardware/machine.h"

#include <memory>

#include <hwloc.h>

#include "base/error.h"

namespace mdmini {
namespace {

CpuSet cpusOf(hwloc_obj_t object) {
    CpuSet cpus;
    for (unsigned cpu = 0; cpu < cpus.size(); ++cpu) cpus[cpu] = hwloc_bitmap_isset(object->cpuset, cpu) != 0;
    return cpus;
}

Machine summarise(hwloc_topology_t topology) {
    const auto forEach = [&](hwloc_obj_type_t type, auto visit) {
        for (hwloc_obj_t at = nullptr; (at = hwloc_get_next_obj_by_type(topology, type, at)) != nullptr;) visit(at);
    };
    Machine machine;
    forEach(HWLOC_OBJ_PACKAGE, [&](hwloc_obj_t package) {
        ++machine.packageCount;
        if (const char* model = hwloc_obj_get_info_by_name(package, "CPUModel")) machine.cpuModel = model;
    });
    hwloc_obj_t lastCore = nullptr;
    forEach(HWLOC_OBJ_PU, [&](hwloc_obj_t cpu) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
        if (core == nullptr || core != lastCore) machine.cores.emplace_back();
        machine.cores.back().push_back(static_cast<int>(cpu->os_index));
        lastCore = core;
    });
    forEach(HWLOC_OBJ_NUMANODE,
            [&](hwloc_obj_t node) { machine.numaNodes[static_cast<int>(node->os_index)] = cpusOf(node); });
    forEach(HWLOC_OBJ_PCI_DEVICE, [&](hwloc_obj_t device) {
        const auto& pci = device->attr->pcidev;
        const std::string address = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", +pci.domain, pci.bus, pci.dev, pci.func);
        machine.nearDevice[address] = cpusOf(hwloc_get_non_io_ancestor_obj(topology, device));
    });
    return machine;
}

/// Loads the topology in `xml`, or if that is empty the node's own. Returns nothing if hwloc fails.
std::optional<Machine> loadTopology(const std::string& xml) {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) return {};
    const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology, hwloc_topology_destroy);
    // These start drivers and contact displays, and tell nothing that PCI does not.
    for (const char* component : {"cuda", "gl", "levelzero", "nvml", "opencl", "rsmi"})
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING); // or it would visit every CPU
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    if (!xml.empty() && hwloc_topology_set_xmlbuffer(topology, xml.c_str(), static_cast<int>(xml.size() + 1)) != 0)
        return {};
    if (hwloc_topology_load(topology) != 0) return {};
    return summarise(topology);
}

} // namespace

Machine Machine::discover() { return loadTopology("").value_or(Machine{}); } // a run can do without

Machine Machine::fromXml(const std::string& xml) {
    const std::optional<Machine> machine = loadTopology(xml);
    if (!machine) throw Error("hwloc cannot read this topology. Write it again with lstopo --of xml.");
    return *machine;
}

std::string Machine::libraryVersion() { return HWLOC_VERSION; }

std::vector<Core> Machine::coresWithin(const CpuSet& cpus) const {
    std::vector<Core> within;
    CpuSet unknown = cpus;
    for (Core core : cores) {
        std::erase_if(core, [&](int cpu) { return cpu >= static_cast<int>(cpus.size()) || !cpus[cpu]; });
        unknown &= ~setOf(core);
        if (!core.empty()) within.push_back(core);
    }
    for (int cpu = 0; cpu < static_cast<int>(unknown.size()); ++cpu)
        if (unknown[cpu]) within.push_back({cpu});
    return within;
}

CpuSet Machine::cpusNear(const std::string& pciAddress) const {
    const auto found = nearDevice.find(pciAddress);
    return found != nearDevice.end() ? found->second : ~CpuSet();
}

std::optional<int> Machine::numaNodeOf(const std::string& pciAddress) const {
    std::vector<int> near;
    for (const auto& [node, cpus] : numaNodes)
        if ((cpus & cpusNear(pciAddress)).any()) near.push_back(node);
    return near.size() == 1 ? std::optional(near.front()) : std::nullopt;
}

CpuSet setOf(const std::vector<int>& cpus) {
    CpuSet set;
    for (const int cpu : cpus) set.set(cpu);
    return set;
}

std::string listCpus(const CpuSet& cpus) {
    std::vector<std::string> runs;
    for (std::size_t first = 0; first < cpus.size(); ++first) {
        if (!cpus[first]) continue;
        std::size_t last = first;
        while (last + 1 < cpus.size() && cpus[last + 1]) ++last;
        runs.push_back(last == first ? std::to_string(first) : fmt::format("{}-{}", first, last));
        first = last;
    }
    return fmt::format("{}", fmt::join(runs, ","));
}

} // namespace mdmini
