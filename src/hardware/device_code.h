// Finds what device code a program holds, and which of it a GPU will run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mdmini {

enum class CodeKind { Sass, Ptx, LtoIr };

/// One form in which the kernels were compiled. Targets sort by kind and then by age, which `targetFor` relies on.
struct CodeTarget {
    CodeKind kind;
    int capability;  // 90 for 9.0
    char suffix = 0; // 'a' for that GPU alone, 'f' for its family

    /// Returns a name such as sm_90a or compute_80.
    std::string name() const;
    bool runsOn(int gpuCapability) const;
    auto operator<=>(const CodeTarget&) const = default; // NOLINT(readability-implicit-bool-conversion)
};

enum class DebugInfo { None, Lines, Full };

/// The device code that one executable or shared library holds.
struct DeviceCode {
    std::string file;
    std::vector<CodeTarget> targets; // sorted; none if they could not be read
    DebugInfo debugInfo = DebugInfo::None;
    bool relocatable = false;

    std::vector<std::string> names(CodeKind kind) const;
    /// Returns a text such as "SASS sm_80, sm_90; PTX compute_90".
    std::string listTargets() const;
    /// Applies the driver's rule: the newest SASS that runs, unless it must compile, and else the newest such PTX.
    std::optional<CodeTarget> targetFor(int gpuCapability, bool mustCompile) const;
};

/// Reads the targets from the ELF sections .nv_fatbin and, under -rdc=true, __nv_relfatbin. NVIDIA does not document
/// their layout, so anything unexpected gives no targets.
DeviceCode parseFatBinary(std::string_view linked, std::string_view relocatable);

/// Returns the device code of the executable or shared library that `address` lies in.
DeviceCode findDeviceCode(const void* address);

} // namespace mdmini
