// Finds connected sets, such as the atoms that constraints tie together.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace mdmini {

/// A union-find structure over the numbers below `count`. No number's parent is higher than the number itself.
class DisjointSets {
public:
    explicit DisjointSets(int count) : parent_(count) { std::iota(parent_.begin(), parent_.end(), 0); }

    void join(int a, int b) {
        const int rootA = root(a), rootB = root(b);
        parent_[std::max(rootA, rootB)] = std::min(rootA, rootB);
    }

    /// Returns, for each number, the lowest in its set.
    std::vector<int> lowestMembers() && {
        for (int& parent : parent_) parent = parent_[parent]; // a parent is lower, and so already final
        return std::move(parent_);
    }

private:
    int root(int item) {
        while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
        return item;
    }

    std::vector<int> parent_;
};

} // namespace mdmini
