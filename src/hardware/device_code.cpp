#include "hardware/device_code.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <set>

#include <cstdint>
#include <dlfcn.h>
#include <link.h>

#include "base/error.h"
#include "io/file.h"

namespace mdmini {
namespace {

std::string_view slice(std::string_view bytes, std::size_t start, std::size_t size) {
    if (start > bytes.size() || size > bytes.size() - start) throw Error("out of bounds");
    return bytes.substr(start, size);
}

template <class T> T valueAt(std::string_view bytes, std::size_t start) {
    T value{};
    std::memcpy(&value, slice(bytes, start, sizeof(T)).data(), sizeof(T));
    return value;
}

/// Returns the contents of the named section, which are empty if the file has no such section.
std::string_view elfSection(std::string_view file, std::string_view name) {
    const auto header = valueAt<ElfW(Ehdr)>(file, 0);
    const auto section = [&](std::size_t k) {
        return valueAt<ElfW(Shdr)>(file, header.e_shoff + k * header.e_shentsize);
    };
    const auto contents = [&](std::size_t k) { return slice(file, section(k).sh_offset, section(k).sh_size); };
    const std::string_view names = contents(header.e_shstrndx);
    for (std::size_t k = 0; k < header.e_shnum; ++k) {
        const std::size_t start = section(k).sh_name;
        if (slice(names, start, names.find('\0', start) - start) == name) return contents(k);
    }
    return {};
}

/// The header of a container in a fat binary. Each .cu file has one, and its entries follow it.
struct ContainerHeader {
    std::uint32_t magic;
    std::uint16_t version, size;
    std::uint64_t entryBytes;
};

/// The start of the header of one cubin or PTX text.
struct EntryHeader {
    std::uint16_t kind, version;
    std::uint32_t size;
    std::uint64_t payloadBytes;
    std::uint32_t compressedBytes, unknown, codeVersion, capability, sourceNameStart, sourceNameSize;
    std::uint64_t flags;

    CodeTarget target() const {
        constexpr std::uint64_t forOneGpu = 0x100000, forFamily = 0x200000;
        const std::map<int, CodeKind> kinds{{1, CodeKind::Ptx}, {2, CodeKind::Sass}, {8, CodeKind::LtoIr}};
        if (!kinds.contains(kind)) throw Error("unknown kind of entry");
        CodeTarget result{kinds.at(kind), static_cast<int>(capability)};
        if ((flags & forOneGpu) != 0) result.suffix = 'a';
        if ((flags & forFamily) != 0) result.suffix = 'f';
        return result;
    }
    /// nvcc records the name of the source only with line numbers.
    DebugInfo debugInfo() const {
        constexpr std::uint64_t forDebugger = 0x2;
        if ((flags & forDebugger) != 0) return DebugInfo::Full;
        return sourceNameSize > 0 ? DebugInfo::Lines : DebugInfo::None;
    }
};

/// Returns the targets that most of a section's containers have. A majority decides because linking with nvcc adds a
/// container that holds no kernel, for whatever target the link line names.
std::set<CodeTarget> readContainers(std::string_view section, DebugInfo& debugInfo) {
    constexpr std::uint32_t containerMagic = 0xBA55ED50;
    std::map<CodeTarget, int> holders;
    int containers = 0;
    for (std::size_t at = 0; (at = section.find_first_not_of('\0', at)) != std::string_view::npos; ++containers) {
        const auto header = valueAt<ContainerHeader>(section, at);
        if (header.magic != containerMagic || header.version != 1 || header.size < sizeof(header))
            throw Error("unknown container");
        for (std::string_view rest = slice(section, at + header.size, header.entryBytes); !rest.empty();) {
            const auto entry = valueAt<EntryHeader>(rest, 0);
            if (entry.size < sizeof(entry)) throw Error("unknown entry");
            ++holders[entry.target()];
            debugInfo = std::max(debugInfo, entry.debugInfo());
            rest.remove_prefix(entry.size + slice(rest, entry.size, entry.payloadBytes).size());
        }
        at += header.size + header.entryBytes;
    }
    std::set<CodeTarget> global;
    for (const auto& [target, count] : holders)
        if (2 * count > containers) global.insert(target);
    return global;
}

} // namespace

std::string CodeTarget::name() const {
    constexpr std::array prefixes{"sm", "compute", "lto"};
    return fmt::format("{}_{}{}", prefixes.at(static_cast<int>(kind)), capability,
                       std::string(suffix != 0 ? 1 : 0, suffix));
}

bool CodeTarget::runsOn(int gpuCapability) const {
    if (kind == CodeKind::LtoIr || gpuCapability < capability) return false;
    if (suffix == 'a') return gpuCapability == capability;
    return (kind == CodeKind::Ptx && suffix == 0) || gpuCapability / 10 == capability / 10;
}

std::vector<std::string> DeviceCode::names(CodeKind kind) const {
    std::vector<std::string> found;
    for (const CodeTarget& target : targets)
        if (target.kind == kind) found.push_back(target.name());
    return found;
}

std::string DeviceCode::listTargets() const {
    if (targets.empty()) return "unknown targets";
    const auto list = [&](CodeKind kind, std::string_view label) {
        return names(kind).empty() ? fmt::format("no {}", label)
                                   : fmt::format("{} {}", label, fmt::join(names(kind), ", "));
    };
    const std::string usual = list(CodeKind::Sass, "SASS") + "; " + list(CodeKind::Ptx, "PTX");
    return names(CodeKind::LtoIr).empty() ? usual : usual + "; " + list(CodeKind::LtoIr, "LTO IR");
}

std::optional<CodeTarget> DeviceCode::targetFor(int gpuCapability, bool mustCompile) const {
    std::optional<CodeTarget> best;
    for (const CodeTarget& target : targets) {
        if (!target.runsOn(gpuCapability) || (mustCompile && target.kind == CodeKind::Sass)) continue;
        if (!best || best->kind == target.kind) best = target; // SASS sorts first
    }
    return best;
}

DeviceCode parseFatBinary(std::string_view linked, std::string_view relocatable) {
    DeviceCode code;
    code.relocatable = !relocatable.empty();
    try {
        std::set<CodeTarget> targets = readContainers(linked, code.debugInfo);
        targets.merge(readContainers(relocatable, code.debugInfo));
        code.targets.assign(targets.begin(), targets.end());
    } catch (const Error&) { // a layout of another toolkit must not stop a run
        code.targets.clear();
    }
    return code;
}

DeviceCode findDeviceCode(const void* address) {
    Dl_info symbol{};
    link_map* object = nullptr;
    dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
    const Path path = object != nullptr && *object->l_name != '\0' ? object->l_name : "/proc/self/exe";
    DeviceCode code;
    try {
        const InputFile file(path);
        code = parseFatBinary(elfSection(file.bytes(), ".nv_fatbin"), elfSection(file.bytes(), "__nv_relfatbin"));
    } catch (const Error&) { // a program that may be run but not read must not stop a run either
        code = {};
    }
    std::error_code failure;
    const Path real = std::filesystem::canonical(path, failure);
    code.file = failure ? path : real;
    return code;
}

} // namespace mdmini
