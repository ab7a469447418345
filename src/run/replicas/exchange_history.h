// This file counts the attempts of replica exchange, and logs them in mdrun's layout, which demux.pl reads.
#pragma once

#include <string>

#include "run/replicas/criterion.h"

namespace mdmini {

/// An ExchangeHistory is all that an exchange carries from one part of a run to the next.
class ExchangeHistory {
public:
    ExchangeHistory(int memberCount, std::uint32_t seed);

    /// Returns the history as a checkpoint holds it.
    const std::vector<double>& numbers() const { return numbers_; }
    /// Takes up a checkpoint's numbers, unless they are for another count of members.
    void resume(const std::vector<double>& stored);

    std::uint32_t seed() const { return static_cast<std::uint32_t>(numbers_.front()); }
    void reseed(std::uint32_t seed) { numbers_.front() = seed; }

    void add(const Attempt& attempt, int parity);

    // These return text for the log. The first two follow `add`.
    std::string describeNeighbours(const Attempt& attempt, int member, bool withVolume) const;
    std::string describeAnyPairs(const Attempt& attempt) const;
    std::string describeStatistics(bool ofNeighbours) const;

private:
    /// The numbers are the seed, the counts of even and of odd attempts, and then these rows.
    enum Row { Probabilities, Swaps, Origins, Transitions };
    std::size_t place(int row, int member) const { return 3 + static_cast<std::size_t>(row) * count_ + member; }
    double attempts(int parity) const { return numbers_[1 + parity]; }

    int count_;
    std::vector<double> numbers_;
};

} // namespace mdmini
