#include "engine/collector.h"

namespace mdmini {

Frame collectFrame(Ranks& ranks, Frame own, std::span<const int> atoms) {
    if (ranks.size() == 1) return own;
    Frame whole{own.step, own.time, {}, {}, {}, {}};
    const std::vector<int> order = ranks.collectOnRoot(std::vector(atoms.begin(), atoms.end()));
    for (const auto values : {&Frame::x, &Frame::v, &Frame::f}) {
        const std::vector<Vec3> collected = ranks.collectOnRoot(own.*values);
        (whole.*values).resize(collected.size());
        for (std::size_t k = 0; k < collected.size(); ++k) (whole.*values)[order[k]] = collected[k];
    }
    // A rank without atoms has captured no box.
    const std::vector<Mat3> boxes = ranks.collectOnRoot(std::vector(atoms.empty() ? 0 : 1, own.box));
    if (!boxes.empty()) whole.box = boxes.front();
    return whole;
}

Report collectReport(Ranks& ranks, Report own) {
    if (ranks.size() == 1) return own;
    struct Extremes {
        float largestForce;
        int atom;
        unsigned long long worstConstraint;
        Mishaps mishaps;
    };
    Report whole = own;
    whole.largestForce = -1;
    whole.mishaps = {};
    for (const Extremes& rank :
         ranks.gather(Extremes{own.largestForce, own.largestForceAtom, own.worstConstraint, own.mishaps})) {
        whole.mishaps = {whole.mishaps.constraintFailures + rank.mishaps.constraintFailures,
                         std::max(whole.mishaps.lastFailure, rank.mishaps.lastFailure),
                         std::max(whole.mishaps.farPair, rank.mishaps.farPair)};
        whole.worstConstraint = std::max(whole.worstConstraint, rank.worstConstraint);
        if (rank.largestForce <= whole.largestForce) continue;
        whole.largestForce = rank.largestForce;
        whole.largestForceAtom = rank.atom;
    }
    return whole;
}

} // namespace mdmini
