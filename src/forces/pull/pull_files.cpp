#include "forces/pull/pull_files.h"

#include "forces/pull/pull_coordinates.h"
#include "io/xvg.h"

namespace mdmini::pull {
namespace {

struct FileColumn {
    std::string legend;
    std::size_t place; // among the doubles of all coordinates' states
    double scale = 1;
};
using FileColumns = std::vector<FileColumn>;

std::size_t placeOf(std::size_t coordinate, std::size_t bytes) {
    return coordinate * valuesPerCoordinate + bytes / sizeof(double);
}

FileColumns positionColumns(const Pull& settings) {
    FileColumns columns;
    for (std::size_t c = 0; c < settings.coordinates.size(); ++c) {
        const PullCoordinate& coordinate = settings.coordinates[c];
        const std::string name = std::to_string(c + 1);
        const auto addVector = [&](const std::string& legend, std::size_t bytes) {
            for (int axis = 0; axis < 3; ++axis)
                if (coordinate.axes[axis] != 0)
                    columns.push_back({name + legend + "XYZ"[axis], placeOf(c, bytes) + axis});
        };
        const double scale = coordinate.isAngle() ? 1 / radiansPerDegree : 1;
        columns.push_back({name, placeOf(c, offsetof(CoordinateState, value)), scale});
        if (settings.printsReference)
            columns.push_back({name + " ref", placeOf(c, offsetof(CoordinateState, target)), scale});
        for (int k = 0; settings.printsComponents && 2 * k < coordinate.groupCount; ++k)
            addVector(coordinate.groupCount > 2 ? fmt::format(" g {}-{} d", 2 * k + 1, 2 * k + 2) : " d",
                      offsetof(CoordinateState, vectors) + k * sizeof(DVec3));
        for (int k = 0; settings.printsCentres && k < coordinate.groupCount; ++k)
            addVector(fmt::format(" g {} ", k + 1), offsetof(CoordinateState, centres) + k * sizeof(DVec3));
    }
    return columns;
}

FileColumns forceColumns(const Pull& settings) {
    FileColumns columns;
    for (std::size_t c = 0; c < settings.coordinates.size(); ++c)
        columns.push_back({std::to_string(c + 1), placeOf(c, offsetof(CoordinateState, force))});
    return columns;
}

TermState addFile(TermFile file, XvgLabels labels, const FileColumns& columns, bool averages, TermState states,
                  TermRegistry& registry) {
    if (file.interval <= 0) return {};
    const TermState sums = averages ? registry.addTally(file.role + " sums", 1 + states.places.size()) : TermState{};
    for (std::size_t k = 0; columns.size() > 1 && k < columns.size(); ++k) labels.legends.push_back(columns[k].legend);
    file.header = xvgHeader(labels);
    file.row = [=](double time, const TermValues& values) {
        std::string row = fmt::format("{:.4f}", time);
        for (const FileColumn& column : columns)
            row += fmt::format("\t{:g}", column.scale * (averages ? values[sums][1 + column.place] / values[sums][0]
                                                                  : values[states][column.place]));
        return row + '\n';
    };
    registry.addFile(std::move(file));
    return sums;
}

} // namespace

std::array<TermState, 2> addFiles(const Pull& settings, TermState states, TermRegistry& registry) {
    const bool hasAngle = std::ranges::any_of(settings.coordinates, &PullCoordinate::isAngle);
    const auto naming =
        settings.nstxout > 0 && settings.nstfout > 0 ? TermFile::Naming::Usual : TermFile::Naming::Short;
    return {addFile({"pullx", {}, settings.nstxout, {}, naming},
                    {settings.averagesPositions ? "Pull Average COM" : "Pull COM",
                     hasAngle ? "Position (nm, deg)" : "Position (nm)"},
                    positionColumns(settings), settings.averagesPositions, states, registry),
            addFile({"pullf", {}, settings.nstfout, {}, naming},
                    {settings.averagesForces ? "Pull Average force" : "Pull force",
                     hasAngle ? "Force (kJ/mol/nm, kJ/mol/rad)" : "Force (kJ/mol/nm)"},
                    forceColumns(settings), settings.averagesForces, states, registry)};
}

} // namespace mdmini::pull
