#include "io/table.h"

#include "base/constants.h"
#include "base/error.h"
#include "io/text_reader.h"

namespace mdmini {
namespace {

struct TableRow {
    double x, energy, force;
    int line;
};

std::vector<TableRow> readRows(std::string_view text, std::string_view fileName) {
    TextReader reader(text, fileName, ".xvg");
    std::vector<TableRow> rows;
    for (int line = 1; !text.empty(); ++line) {
        const std::string_view whole = trimmed(reader.nextLine());
        std::string_view rest = trimmed(whole.substr(0, whole.find_first_of("#;")));
        if (rest.empty() || rest.front() == '@' || rest == "&") continue;
        std::array<double, 3> numbers{};
        const bool hasAll = std::ranges::all_of(numbers, [&](double& number) {
            if (rest = trimmed(rest); rest.starts_with('+')) rest.remove_prefix(1);
            number = takeNumber(rest).value_or(NAN);
            return std::isfinite(static_cast<float>(number)) && (rest.empty() || trimmed(rest.substr(0, 1)).empty());
        });
        if (!hasAll || !rest.empty())
            throw Error("{}, line {}: a row needs three finite numbers with blanks between them (x, V and -dV/dx), but "
                        "this is \"{}\". Correct it, or start it with # if it is a comment. The file must be UTF-8 "
                        "text with Unix or Windows line ends.",
                        fileName, line, whole.substr(0, std::min<std::size_t>(whole.find('\r'), 80)));
        rows.push_back({numbers[0], numbers[1], numbers[2], line});
    }
    if (rows.size() < 2)
        throw Error("{} has {} rows of numbers. A table needs two or more, each on a line of its own.", fileName,
                    rows.size());
    return rows;
}

/// The values are from `first` to `last`, and rounding them for the file must not matter.
void requireEvenSpacing(const std::vector<TableRow>& rows, double first, double last, std::string_view fileName) {
    const double spacing = (last - first) / static_cast<double>(rows.size() - 1);
    const auto require = [&](bool holds, const TableRow& row) {
        if (!holds)
            throw Error(
                "{}, line {}: x is {:g}, which does not fit. It must rise in equal steps from {:g} to {:g}; bonds "
                "start at 0 nm, and angles are in degrees. Write the table again in that form.",
                fileName, row.line, row.x, first, last);
    };
    require(spacing > 1e-9, rows.back());
    const auto isAt = [&](const TableRow& row, double x) { return std::abs(row.x - x) < 0.05 * spacing; };
    // These come first since they name the very line at which a row is missing or doubled.
    require(isAt(rows.front(), first), rows.front());
    require(isAt(rows.back(), last), rows.back());
    for (std::size_t k = 1; k < rows.size(); ++k)
        require(std::abs(rows[k].x - rows[k - 1].x - spacing) < 0.4 * spacing, rows[k]);
    for (std::size_t k = 1; k < rows.size(); ++k)
        require(isAt(rows[k], first + static_cast<double>(k) * spacing), rows[k]);
}

/// Gives the points the slopes of a cubic spline, whose ends continue the parabola of their three points.
void fitSpline(std::vector<BondedCurve::Point>& points) {
    const std::size_t last = points.size() - 1;
    const auto rise = [&](std::size_t from, std::size_t to) { return points[to].energy - points[from].energy; };
    // The equations are s[k - 1] + 4 s[k] + s[k + 1] = 3 (V[k + 1] - V[k - 1]), and are solved by elimination.
    std::vector<double> upper(points.size());
    points[0].slope = last > 1 ? 2 * rise(0, 1) - rise(0, 2) / 2 : rise(0, 1);
    points[last].slope = last > 1 ? 2 * rise(last - 1, last) - rise(last - 2, last) / 2 : rise(0, 1);
    for (std::size_t k = 1; k < last; ++k) {
        upper[k] = 1 / (4 - upper[k - 1]);
        points[k].slope = upper[k] * (3 * rise(k - 1, k + 1) - points[k - 1].slope);
    }
    for (std::size_t k = last - 1; k > 0; --k) points[k].slope -= upper[k] * points[k + 1].slope;
}

/// Returns the mean relative difference between the slopes and those that the energies imply.
double slopeError(const std::vector<BondedCurve::Point>& points) {
    double total = 0;
    int count = 0;
    for (std::size_t k = 1; k + 1 < points.size(); ++k) {
        const double given = points[k].slope, implied = (points[k + 1].energy - points[k - 1].energy) / 2;
        if (given == 0 && implied == 0) continue;
        total += 2 * std::abs(given - implied) / (std::abs(given) + std::abs(implied));
        ++count;
    }
    return total / std::max(count, 1);
}

} // namespace

BondedCurve decodeTable(std::string_view text, int atoms, std::string_view fileName, std::vector<std::string>& notes) {
    const std::vector<TableRow> rows = readRows(text, fileName);
    const double first = atoms == 4 ? -180 : 0, last = atoms == 2 ? rows.back().x : 180;
    requireEvenSpacing(rows, first, last, fileName);

    const double spacing = (last - first) / static_cast<double>(rows.size() - 1), unit = atoms == 2 ? 1 : pi / 180;
    BondedCurve curve{first * unit, spacing * unit, {}};
    for (const TableRow& row : rows) curve.points.push_back({row.energy, -row.force * spacing});
    if (std::ranges::all_of(rows, [](const TableRow& row) { return row.force == 0; })) {
        fitSpline(curve.points);
        notes.push_back(fmt::format("{} has no forces, so they are taken from a cubic spline.", fileName));
    } else if (const double error = slopeError(curve.points); error > 0.2) {
        notes.push_back(fmt::format("The forces in {} differ from the slope of its energies by {:.0f} % on average. "
                                    "The third column should be -dV/dx{}.",
                                    fileName, 100 * error, atoms == 2 ? "" : ", per degree"));
    }
    return curve;
}

void readTables(const std::vector<Path>& files, RunInput& input, std::vector<std::string>& notes) {
    for (const Function function : tabulatedFunctions)
        input.topology.forEachInteraction(function, [&](const Interaction& entry) {
            const auto key = tableOf(input.topology.sets[entry.set]);
            if (input.tables.contains(key)) return;
            const std::string ending = fmt::format("_{}{}.xvg", "bad"[key.first - 2], key.second);
            const auto file = std::ranges::find_if(
                files, [&](const Path& path) { return lowerCase(path.native()).ends_with(ending); });
            if (file == files.end())
                throw Error(
                    "The term \"{}\" needs table {}, but -tableb names no file that ends in {}. Name all tables, "
                    "as in -tableb table{}.",
                    info(function).name, key.second, ending, ending);
            input.tables[key] = decodeTable(InputFile(*file).bytes(), key.first, file->native(), notes);
        });
    if (input.tables.empty() && !files.empty()) notes.emplace_back("-tableb has no effect without tabulated terms.");
}

} // namespace mdmini
