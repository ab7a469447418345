#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace mdmini {

enum class Part {
    Partition,
    Sort,
    Search,
    Prune,
    Pair,
    HaloPair,
    Bonded,
    Spread,
    Fft,
    Solve,
    Gather,
    Sites,
    Update,
    Coupling,
    Frame
};

constexpr std::array<std::string_view, 15> partNames{
    "Partition (on the host)", "Sort into clusters", "Pair search",  "Pruning",    "Pair forces", "Halo pair forces",
    "Bonded forces",           "Mesh spread",        "Mesh FFT",     "Mesh solve", "Mesh gather", "Virtual sites",
    "Update, constraints",     "Sums, coupling",     "Frame capture"};

/// A CPU times every call. A GPU times a sample, because it must run the parts one at a time to do so.
struct PartTime {
    std::int64_t calls = 0, timedCalls = 0;
    double timedSeconds = 0;

    void add(double seconds) { *this = {calls + 1, timedCalls + 1, timedSeconds + seconds}; }
};

struct Timings {
    std::array<PartTime, partNames.size()> parts{};
    double waitingSeconds = 0; // of the host, for a GPU

    PartTime& operator[](Part part) { return parts.at(static_cast<std::size_t>(part)); }
};

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace mdmini
