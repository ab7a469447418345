// Which rank does what. A pure function of the box, the mesh and the user's flags.
#pragma once

#include <optional>

#include "comm/transport.h"
#include "input/run_input.h"
#include "model/ewald_plan.h"

namespace mdmini {

struct DomainOptions {
    std::optional<IVec3> grid;
    bool dedicatedPmeRank = false;
    bool balances = true;
    Transport transport = Transport::Auto;
};

class Layout {
public:
    /// Throws if the box is too small for the ranks, and names counts that work.
    Layout(const RunInput& input, const EwaldPlan& ewald, int rankCount, const DomainOptions& options);

    /// The most ranks, up to `limit`, that the input can be run on.
    static int mostRanks(const RunInput& input, int limit, const DomainOptions& options);

    /// Domains cut the brick along x, then y, then z. The first ranks have one each.
    IVec3 grid() const { return grid_; }
    int domainCount() const { return grid_.x * grid_.y * grid_.z; }
    /// The narrowest way across a domain of even size, in nm.
    double domainWidth() const { return domainWidth_; }
    int rankCount() const { return rankCount_; }

    /// Those that have a part of the mesh; none without one.
    Span pmeRanks() const { return pmeRanks_; }
    /// Empty for a rank without one.
    PmePart pmePart(const PmeSettings& settings, int rank) const;

    std::string describe() const;

private:
    int rankCount_;
    IVec3 grid_{};
    double domainWidth_;
    Span pmeRanks_{};
};

/// The ranks and how they divide the work.
struct Decomposition {
    Ranks& ranks;
    const Layout& layout;
    const DomainOptions& options;
};

} // namespace mdmini
