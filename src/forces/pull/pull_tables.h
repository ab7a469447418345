// Lays out the pull groups and coordinates of an input for the operations.
#pragma once

#include "forces/pull/expression.h"
#include "forces/pull/pull_groups.h"
#include "model/model.h"

namespace mdmini::pull {

/// Each cylinder gets a group of its own, after those of the input. Throws if a group or an expression is unusable.
struct Tables {
    explicit Tables(const Model& model);

    std::vector<PullCoordinate> coordinates;
    std::vector<Group> groups;
    std::vector<Group> startGroups; // These keep their pbcatom, where `groups` follow the previous centre.
    std::vector<Member> members;
    std::vector<Span> membersOf;              // by group
    std::vector<Span> chunks, cylinderChunks; // of members, for one thread each
    std::vector<Instruction> program;
    std::vector<Span> expressions; // by coordinate
    std::vector<double> startCentres;

private:
    void addGroup(const Model& model, int source, Group group);
    void requireConstrainable(const Model& model, int index) const;
    Group describeGroup(const Model& model, int index) const;
};

} // namespace mdmini::pull
