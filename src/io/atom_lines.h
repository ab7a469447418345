// Formats the lines of a structure file on several threads, since a million atoms would take one of them a second.
#pragma once

#include <algorithm>
#include <utility>

#include "base/thread_failure.h"
#include "input/topology.h"

namespace mdmini {

/// Appends what `write(out, label)` gives for each atom, in order. `out` is an output iterator, and `usualLength` the
/// length of most lines.
template <class Write> void appendAtomLines(std::string& text, const Topology& top, int usualLength, Write write) {
    constexpr int fewestInPart = 20000, mostParts = 16;
    const int partCount = std::clamp(top.atomCount / fewestInPart, 1, mostParts);
    std::vector<std::string> parts(partCount);
    ThreadFailure failure;
#pragma omp parallel for if (partCount > 1)
    for (int part = 0; part < partCount; ++part)
        failure.guard([&] {
            const Span atoms = evenShare(top.atomCount, part, partCount);
            std::string lines;
            lines.reserve(std::int64_t{usualLength} * atoms.size());
            top.forEachLabel([&](const AtomLabel& label) {
                if (atoms.contains(label.index)) write(std::back_inserter(lines), label);
            });
            parts[part] = std::move(lines);
        });
    failure.rethrow();
    text.reserve(text.size() + std::int64_t{usualLength} * (top.atomCount + 4)); // The file ends with a few more lines.
    for (std::string& lines : parts) text += std::exchange(lines, {});
}

} // namespace mdmini
