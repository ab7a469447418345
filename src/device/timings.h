// This file keeps account of the time that each part of a step takes, for the table at the end of the log.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <string_view>

namespace mdmini {

/// These are the parts that are timed. `partNames` has them in the same order.
enum class Part {
    Partition,
    Sort,
    Search,
    Prune,
    Pair,
    Bonded,
    Perturbed,
    Reduce,
    Spread,
    Fft,
    Solve,
    Gather,
    Terms,
    Sites,
    Update,
    Coupling,
    Frame
};

struct PartName {
    std::string_view title; // in the log
    const char* range;      // in a profiler, whose filters are easier without blanks and commas
};

constexpr std::array<PartName, 17> partNames{{{"Migration and halo", "partition"},
                                              {"Sort into clusters", "sort"},
                                              {"Pair search", "search"},
                                              {"Pruning", "prune"},
                                              {"Pair forces", "pair"},

                                              {"Bonded forces", "bonded"},
                                              {"Perturbed forces", "perturbed"},
                                              {"Sum of threads' forces", "reduce"},
                                              {"Mesh spread", "spread"},
                                              {"Mesh FFT", "fft"},
                                              {"Mesh solve", "solve"},
                                              {"Mesh gather", "gather"},
                                              {"Other forces", "terms"},
                                              {"Virtual sites", "sites"},
                                              {"Update, constraints", "update"},
                                              {"Sums, coupling", "coupling"},
                                              {"Frame capture", "frame"}}};

constexpr const PartName& nameOf(Part part) { return partNames.at(static_cast<std::size_t>(part)); }

/// A PartTime counts the calls of a part, and the time of those that were timed.
/// A CPU times every call. A GPU times a sample, because it must run the parts one at a time to do so.
struct PartTime {
    std::int64_t calls = 0, timedCalls = 0;
    double timedSeconds = 0;

    void add(double seconds) { *this = {calls + 1, timedCalls + 1, timedSeconds + seconds}; }
};

struct Timings {
    std::array<PartTime, partNames.size()> parts{};
    std::map<std::string_view, PartTime> kernels; // by name, if they are being timed
    double waitingSeconds = 0;                    // of the host, for a GPU
    std::int64_t bytesSent = 0;                   // by a GPU to others, without the host

    PartTime& operator[](Part part) { return parts.at(static_cast<std::size_t>(part)); }
};

/// A Stopwatch gives the wall-clock time since it was made.
class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace mdmini
