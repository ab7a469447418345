#include "run/replicas/exchange_history.h"

#include <algorithm>

#include <fmt/format.h>

namespace mdmini {
namespace {

/// Returns a line with `cell(i)` for each i from `begin` up to `end`.
template <class Cell> std::string logLine(std::string text, int begin, int end, Cell cell) {
    for (int i = begin; i < end; ++i) text += cell(i);
    return text + '\n';
}

std::string probabilityCell(double probability) {
    const std::string digits = fmt::format("{:.2f}", probability);
    return "  " + (digits.starts_with('1') ? "1.0" : digits.substr(1));
}

} // namespace

ExchangeHistory::ExchangeHistory(int memberCount, std::uint32_t seed)
    : count_(memberCount), numbers_(place(Transitions + memberCount, 0)) {
    reseed(seed);
    for (int i = 0; i < count_; ++i) numbers_[place(Origins, i)] = i;
}

void ExchangeHistory::resume(const std::vector<double>& stored) {
    if (stored.size() == numbers_.size()) numbers_ = stored;
}

void ExchangeHistory::add(const Attempt& attempt, int parity) {
    ++numbers_[1 + parity];
    std::vector<double> origins;
    for (const int source : attempt.sources) origins.push_back(numbers_[place(Origins, source)]);
    for (int i = 0; i < count_; ++i) {
        const int source = attempt.sources[i];
        numbers_[place(Origins, i)] = origins[i];
        ++numbers_[place(Transitions + i, source)];
        ++numbers_[place(Transitions + source, i)];
        if (!attempt.costs[i]) continue;
        numbers_[place(Probabilities, i)] += attempt.costs[i]->probability();
        if (source != i) ++numbers_[place(Swaps, i)];
    }
}

std::string ExchangeHistory::describeNeighbours(const Attempt& attempt, int member, bool withVolume) const {
    std::string text;
    for (const int i : {member, member + 1}) {
        if (i == count_ || !attempt.costs[i]) continue;
        const SwapCost& cost = *attempt.costs[i];
        text += fmt::format("Repl {} <-> {}  dE_term = {:10.3e} (kT)\n", i - 1, i, cost.energy);
        if (withVolume) text += fmt::format("  dpV = {:10.3e}  d = {:10.3e}\n", cost.volume, cost.delta());
    }
    text += logLine("Repl ex  0", 1, count_,
                    [&](int i) { return fmt::format(" {} {:2}", attempt.sources[i] == i - 1 ? 'x' : ' ', i); });
    return text + logLine("Repl pr ", 1, count_, [&](int i) {
               return attempt.costs[i] ? probabilityCell(attempt.costs[i]->probability()) : "     ";
           });
}

std::string ExchangeHistory::describeAnyPairs(const Attempt& attempt) const {
    return logLine("\nAccepted Exchanges:   ", 0, count_,
                   [&](int i) { return fmt::format("{} ", attempt.sources[i]); }) +
           logLine("Order After Exchange: ", 0, count_,
                   [&](int i) { return fmt::format("{:.0f} ", numbers_[place(Origins, i)]); });
}

std::string ExchangeHistory::describeStatistics(bool ofNeighbours) const {
    const double total = attempts(0) + attempts(1);
    const auto table = [&](std::string_view title, Row row, bool averages) {
        return logLine(fmt::format("Repl  {}:\nRepl ", title), 0, count_,
                       [](int i) { return fmt::format("{:5}", i); }) +
               logLine("Repl    ", 1, count_, [&](int i) {
                   const double sum = numbers_[place(row, i)];
                   return averages ? probabilityCell(sum / std::max(attempts(i % 2), 1.0))
                                   : fmt::format(" {:4.0f}", sum);
               });
    };
    std::string text = "Replica exchange statistics\n";
    if (ofNeighbours)
        text += fmt::format("Repl  {:.0f} attempts, {:.0f} odd, {:.0f} even\n", total, attempts(1), attempts(0)) +
                table("average probabilities", Probabilities, true) + table("number of exchanges", Swaps, false) +
                table("average number of exchanges", Swaps, true);
    text += logLine("\nRepl                Empirical Transition Matrix\nRepl", 0, count_,
                    [](int i) { return fmt::format("{:8}", i + 1); });
    for (int i = 0; i < count_; ++i)
        text += logLine("Repl", 0, count_ + 1, [&](int j) {
            if (j == count_) return fmt::format("{:3}", i);
            return fmt::format("{:8.4f}", numbers_[place(Transitions + i, j)] / std::max(2 * total, 1.0));
        });
    return text;
}

} // namespace mdmini
