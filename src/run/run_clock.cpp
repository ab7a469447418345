#include "run/run_clock.h"

#include <utility>

#include <fmt/format.h>

namespace mdmini {
namespace {

constexpr double secondsPerDay = 86400;

double nsPerDay(std::int64_t steps, double dt, double seconds) {
    return static_cast<double>(steps) * dt / 1000 * secondsPerDay / seconds;
}

} // namespace

std::string Progress::describe() const {
    const std::string line = fmt::format("step {}, {:.1f} ns/day", step, nsPerDay);
    const auto left = static_cast<std::int64_t>(std::ceil(secondsLeft.value_or(0)));
    return secondsLeft ? fmt::format("{}, time left {}:{:02}:{:02}", line, left / 3600, left / 60 % 60, left % 60)
                       : line;
}

void RunClock::reset(bool captures) {
    Timings& timings = backend_.timings();
    timings.waitingSeconds = 0;
    timings.kernels.clear();
    for (PartTime& part : timings.parts) // a sample of the calls stays valid, and there may be no other
        part = part.timedCalls < part.calls ? PartTime{0, part.timedCalls, part.timedSeconds} : PartTime{};
    outputs_.blockedSeconds = 0;
    if (captures && run_.onGpu) capture_.emplace();
    ranks_.barrier();
    ranks_.traffic = {};
    steps_ = 0;
    cpuStart_ = std::clock();
    wall_ = {};
}

void RunClock::showProgress(std::int64_t step, std::optional<std::int64_t> stepsLeft, double dt) {
    if (steps_ == 0 || !ranks_.isRoot()) return;
    const double seconds = wall_.seconds();
    Progress progress{lastStep_ = step, nsPerDay(steps_, dt, seconds)};
    if (stepsLeft) progress.secondsLeft = seconds * static_cast<double>(*stepsLeft) / static_cast<double>(steps_);
    if (run_.membership.showProgress) run_.membership.showProgress(progress);
    if (!run_.showsProgress() || (sinceProgress_ && sinceProgress_->seconds() < Progress::pause && stepsLeft != 0))
        return;
    sinceProgress_.emplace();
    tellUser(fmt::format("\r{:<64}", progress.describe()));
}

void RunClock::endProgress() {
    if (std::exchange(sinceProgress_, {})) tellUser("\n");
}

std::string RunClock::partTable(double wallSeconds) const {
    const Timings& timings = backend_.timings();
    std::string text = fmt::format("Where the time went, over {} steps\n\n {:<28}{:>10}{:>14}{:>12}{:>8}\n", steps_,
                                   "Part", "Calls", "us per call", "Seconds", "%");
    const auto addRow = [&](std::string_view name, std::string_view calls, std::string_view each, double seconds) {
        text += fmt::format(" {:<28}{:>10}{:>14}{:12.3f}{:8.1f}\n", name, calls, each, seconds,
                            100 * seconds / wallSeconds);
    };
    const bool queues = timings.waitingSeconds > 0;
    double counted = outputs_.blockedSeconds + timings.waitingSeconds + ranks_.traffic.waitingSeconds;
    for (std::size_t k = 0; k < partNames.size(); ++k) {
        const PartTime& part = timings.parts.at(k);
        if (part.calls == 0 || part.timedCalls == 0) continue;
        const double each = part.timedSeconds / static_cast<double>(part.timedCalls),
                     seconds = each * static_cast<double>(part.calls);
        addRow(partNames.at(k).title, std::to_string(part.calls), fmt::format("{:.1f}", 1e6 * each), seconds);
        if (!queues) counted += seconds;
    }
    if (queues) {
        text += " GPU parts are timed one at a time, on a sample of steps. In the run they overlap.\n";
        addRow("Host: waiting for the GPU", "", "", timings.waitingSeconds);
    }
    if (ranks_.size() > 1) addRow("Waiting for other ranks", "", "", ranks_.traffic.waitingSeconds);
    addRow(queues ? "Host: output" : "Output", "", "", outputs_.blockedSeconds);
    addRow(queues ? "Host: queueing steps" : "Rest", "", "", std::max(wallSeconds - counted, 0.0));
    addRow("Total", "", "", wallSeconds);
    return text;
}

std::string RunClock::kernelTable() const {
    const auto& kernels = backend_.timings().kernels;
    std::vector<std::pair<std::string_view, PartTime>> rows(kernels.begin(), kernels.end());
    std::ranges::sort(rows, std::greater{}, [](const auto& row) { return row.second.timedSeconds; });
    double total = 0;
    for (const auto& row : rows) total += row.second.timedSeconds;
    std::string text = fmt::format("GPU time per kernel, over {} steps\n\n {:<44}{:>10}{:>14}{:>14}{:>8}\n", steps_,
                                   "Kernel", "Calls", "us per call", "us per step", "%");
    const double perStep = 1e6 / static_cast<double>(steps_);
    for (const auto& [name, time] : rows)
        text += fmt::format(" {:<44}{:10}{:14.1f}{:14.2f}{:8.1f}\n", name, time.calls,
                            1e6 * time.timedSeconds / static_cast<double>(time.calls), perStep * time.timedSeconds,
                            100 * time.timedSeconds / total);
    return text + fmt::format(" {:<68}{:14.2f}\n", "Total", perStep * total);
}

std::string RunClock::rankTable(double wallSeconds) {
    struct Row {
        Load load;
        Ranks::Traffic traffic;
    };
    std::string text = fmt::format(" {:>4}{:>12}{:>12}{:>16}{:>18}{:>12}{:>12}\n", "Rank", "Home atoms", "Halo atoms",
                                   "Pairs in lists", "Bytes sent/step", "Compute s", "Wait s");
    int rank = 0;
    for (const auto& [load, traffic] : ranks_.gather(Row{backend_.load(), ranks_.traffic}))
        text += fmt::format(" {:4}{:12}{:12}{:16}{:18}{:12.3f}{:12.3f}\n", rank++, load.homeAtoms, load.haloAtoms,
                            load.pairs, traffic.bytes / std::max<std::int64_t>(steps_, 1),
                            wallSeconds - traffic.waitingSeconds, traffic.waitingSeconds);
    return text;
}

void RunClock::report(std::optional<double> dt) {
    const double wall = wall_.seconds();
    double cores = static_cast<double>(std::clock() - cpuStart_) / CLOCKS_PER_SEC / ranks_.ranksInProcess();
    capture_.reset();
    endProgress();
    Log& log = outputs_.log();
    log.write(partTable(wall));
    if (!backend_.timings().kernels.empty()) log.writeAndShow(kernelTable());
    log.write(rankTable(wall));
    if (const int overflows = std::ranges::max(ranks_.gather(backend_.load().listOverflows)); overflows > 0)
        log.write(
            fmt::format("The pair lists overflowed and were enlarged {} times, which changes no result.\n", overflows));
    ranks_.sum({&cores, 1});
    log.writeAndShow(fmt::format("{:>25} {:>12} {:>10}\n{:>12} {:12.3f} {:12.3f} {:10.1f}", "Core t (s)", "Wall t (s)",
                                 "(%)", "Time:", cores, wall, 100 * cores / wall));
    if (!dt) return;
    const double speed = nsPerDay(steps_, *dt, wall);
    if (run_.membership.showProgress && ranks_.isRoot()) run_.membership.showProgress({lastStep_, speed, 0});
    log.writeAndShow(
        fmt::format("{:>25} {:>12}\nPerformance: {:12.3f} {:12.3f}", "(ns/day)", "(hour/ns)", speed, 24 / speed));
}

} // namespace mdmini
