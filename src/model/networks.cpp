#include "model/networks.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/error.h"

namespace mdmini {
namespace {

/// Orders links so that those of one colour, which share no atom, are adjacent. Returns each colour's size.
std::vector<int> sortByColour(std::vector<DistanceConstraint>& links) {
    std::unordered_map<int, std::uint64_t> coloursAt;
    std::map<int, std::vector<DistanceConstraint>> byColour;
    for (const DistanceConstraint& c : links) {
        const int colour = std::countr_one(coloursAt[c.first] | coloursAt[c.second]);
        if (colour == 64)
            throw Error("Atom {} has too many constraints for SHAKE. Use constraint-algorithm = lincs.", c.first + 1);
        coloursAt[c.first] |= std::uint64_t{1} << colour;
        coloursAt[c.second] |= std::uint64_t{1} << colour;
        byColour[colour].push_back(c);
    }
    std::vector<int> sizes;
    links.clear();
    for (const auto& [colour, ofColour] : byColour) {
        links.insert(links.end(), ofColour.begin(), ofColour.end());
        sizes.push_back(static_cast<int>(ofColour.size()));
    }
    return sizes;
}

template <class T> int count(const std::vector<T>& items) { return static_cast<int>(items.size()); }

std::span<const LinkEnd> endsOf(const ConstraintTable& table, int member) {
    return std::span(table.ends).subspan(table.members[member].ends.begin, table.members[member].ends.size());
}

int farMember(const ConstraintTable& table, const LinkEnd& end) {
    return end.sign > 0 ? table.links[end.link].tail : table.links[end.link].head;
}

void addCouplings(ConstraintTable& table, Network& net, int c) {
    NetworkLink& link = table.links[c];
    const auto farOf = [&](const LinkEnd& end) { return farMember(table, end); };
    link.couplings.begin = count(table.couplings);
    for (const auto& [shared, far, sign] :
         {std::tuple{link.head, link.tail, 1.F}, std::tuple{link.tail, link.head, -1.F}}) {
        for (const LinkEnd& other : endsOf(table, shared)) {
            if (other.link == c) continue;
            const bool inTriangle = std::ranges::count(endsOf(table, far), farOf(other), farOf) > 0;
            const float massFactor =
                -sign * other.sign * table.members[shared].inverseMass * link.scale * table.links[other.link].scale;
            table.couplings.push_back({other.link, massFactor, inTriangle});
            net.hasTriangles = net.hasTriangles || inTriangle;
        }
    }
    link.couplings.end = count(table.couplings);
}

void addNetwork(ConstraintTable& table, std::vector<DistanceConstraint> constraints,
                std::span<const float> inverseMass) {
    Network net{{count(table.members), 0}, {count(table.links), 0}, {count(table.colours), 0}, false};
    if (table.method.shake) {
        int next = net.links.begin;
        for (const int size : sortByColour(constraints))
            table.colours.push_back({std::exchange(next, next + size), next});
    }

    std::map<int, std::vector<LinkEnd>> endsAt;
    for (const DistanceConstraint& c : constraints) {
        endsAt[c.first].push_back({count(table.links), 1});
        endsAt[c.second].push_back({count(table.links), -1});
        table.links.push_back({0, 0, c.length, 1 / std::sqrt(inverseMass[c.first] + inverseMass[c.second]), {}});
        table.linkLengths.push_back(c.ends);
    }
    for (const auto& [atom, ends] : endsAt) {
        for (const LinkEnd& end : ends)
            (end.sign > 0 ? table.links[end.link].head : table.links[end.link].tail) = count(table.members);
        table.members.push_back({atom, inverseMass[atom], {count(table.ends), count(table.ends) + count(ends)}, false});
        table.ends.insert(table.ends.end(), ends.begin(), ends.end());
    }
    net.members.end = count(table.members);
    net.links.end = count(table.links);
    net.colours.end = count(table.colours);
    for (int c = net.links.begin; c < net.links.end; ++c) addCouplings(table, net, c);
    table.networks.push_back(net);
}

/// Returns the links on paths of at most `depth` links from the members `own`, in their order.
std::vector<int> linksAround(const ConstraintTable& table, Span own, int depth) {
    std::vector<int> front(own.size()), links;
    std::iota(front.begin(), front.end(), own.begin);
    std::unordered_set<int> reached(front.begin(), front.end());
    for (int step = 0; step < depth; ++step)
        for (const int member : std::exchange(front, {}))
            for (const LinkEnd& end : endsOf(table, member)) {
                links.push_back(end.link);
                if (reached.insert(farMember(table, end)).second) front.push_back(farMember(table, end));
            }
    std::ranges::sort(links);
    links.erase(std::unique(links.begin(), links.end()), links.end());
    return links;
}

/// Cuts a large set into overlapping networks, as P-LINCS does (Hess, J. Chem. Theory Comput. 4, 116 (2008)).
/// Each term of LINCS's series looks one link further. So a piece that borrows all that its own atoms can feel gives
/// them exactly the result of the whole set.
void addPieces(ConstraintTable& table, ConstraintSet set, std::span<const float> inverseMass, const NetworkPlan& plan) {
    ConstraintTable whole;
    addNetwork(whole, {set.begin(), set.end()}, inverseMass);
    const int depth =
        plan.solvesPerStep * (1 + table.method.lincsIterations) * (1 + table.method.termsFor(whole.networks.front()));

    constexpr int mostLinksPerOwnAtom = 3; // a piece grows until what it borrows is no longer most of its work
    for (Span own{}; own.end < count(whole.members); own.begin = own.end) {
        std::vector<int> links;
        for (int size = plan.usualLinks / 2;; size *= 2) {
            own.end = std::min(own.begin + size, count(whole.members));
            links = linksAround(whole, own, depth);
            if (count(links) <= mostLinksPerOwnAtom * size) break;
        }
        std::vector<DistanceConstraint> piece(links.size());
        std::ranges::transform(links, piece.begin(), [&](int link) { return set[link]; });
        addNetwork(table, std::move(piece), inverseMass);

        const Span ownAtoms{whole.members[own.begin].atom, whole.members[own.end - 1].atom + 1};
        for (NetworkMember& member : std::span(table.members).subspan(table.networks.back().members.begin))
            member.borrowed = !ownAtoms.contains(member.atom);
    }
}

} // namespace

void addNetworks(ConstraintTable& table, const std::vector<ConstraintSet>& sets, std::span<const float> inverseMass,
                 const NetworkPlan& plan) {
    std::vector<DistanceConstraint> pending;
    const auto addPending = [&] {
        if (!pending.empty()) addNetwork(table, std::exchange(pending, {}), inverseMass);
    };
    for (const ConstraintSet set : sets) {
        if (plan.separateSets || count(pending) + std::ssize(set) > plan.usualLinks) addPending();
        if (std::ssize(set) > plan.usualLinks && !table.method.shake) addPieces(table, set, inverseMass, plan);
        else pending.insert(pending.end(), set.begin(), set.end());
    }
    addPending();
}

} // namespace mdmini
