// Joins the frames and reports of all ranks.
#pragma once

#include "comm/ranks.h"
#include "engine/backend.h"

namespace mdmini {

/// Collective. On the root, returns the frame of the whole system, from every rank's frame of its `atoms`.
/// The other ranks get one without atoms.
Frame collectFrame(Ranks& ranks, const Frame& own, std::span<const int> atoms);

/// Passes on the results of all ranks as one.
class Collector final : public Observer {
public:
    Collector(Ranks& ranks, std::span<const int> homeAtoms, Observer& next)
        : ranks_(ranks), homeAtoms_(homeAtoms), next_(next) {}

    void onFrame(Frame frame) override { next_.onFrame(collectFrame(ranks_, frame, homeAtoms_)); }
    void onReport(std::int64_t step, const Report& own) override;

private:
    Ranks& ranks_;
    std::span<const int> homeAtoms_;
    Observer& next_;
};

} // namespace mdmini
