// The bit stream is a series of groups: one atom in absolute coordinates, then a run of up to eight that
// are each a small step from the one before. In a run the first two atoms are exchanged, which puts a
// water's oxygen between its hydrogens. The width of a step adapts by one bit from group to group.
#include "io/xtc.h"

#include <limits>

#include "base/error.h"

namespace mdmini {
namespace {

__extension__ using Wide = unsigned __int128; // three coordinates take up to 72 bits
using Point = Vector<std::int64_t>;

constexpr int xtcMagic = 1995;
constexpr int mostUncompressedAtoms = 9;
constexpr int longestRun = 8;
constexpr int narrowestStep = 9, widestStep = 72, stepWidthRange = 8;

/// Returns the base of which three digits fit in `width` bits. The irregular entries are part of the format.
std::int64_t stepBase(int width) {
    constexpr std::array<int, widestStep - narrowestStep + 1> bases{
        8,       10,      12,      16,      20,      25,      32,       40,       50,      64,      80,
        101,     128,     161,     203,     256,     322,     406,      512,      645,     812,     1024,
        1290,    1625,    2048,    2580,    3250,    4096,    5060,     6501,     8192,    10321,   13003,
        16384,   20642,   26007,   32768,   41285,   52015,   65536,    82570,    104031,  131072,  165140,
        208063,  262144,  330280,  416127,  524287,  660561,  832255,   1048576,  1321122, 1664510, 2097152,
        2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216};
    return bases.at(width - narrowestStep);
}

Point uniform(std::int64_t value) { return {value, value, value}; }

int bitLength(Wide number) {
    int length = 0;
    for (; number != 0; number >>= 1U) ++length;
    return length;
}

/// The way in which three digits are stored: as one number of `width` bits, or if that is 0, as three fields.
struct TripleCode {
    Point bases;
    int width;

    static TripleCode forSteps(int width) { return {uniform(stepBase(width)), width}; }
    static TripleCode forRange(Point low, Point high) {
        const Point size = high - low + uniform(1);
        if (std::max({size.x, size.y, size.z}) > 0xFFFFFF) return {size, 0};
        return {size, bitLength(static_cast<Wide>(size.x) * size.y * size.z)};
    }
};

/// A stream that takes fields of any number of bits, each with its highest bit first.
class BitWriter {
public:
    void put(std::uint64_t value, int width) {
        pending_ = pending_ << width | value;
        for (pendingBits_ += width; pendingBits_ >= 8; pendingBits_ -= 8)
            bytes_ += static_cast<char>(pending_ >> (pendingBits_ - 8));
    }

    /// The number goes out byte by byte from its low end.
    void put(Point digits, const TripleCode& code) {
        for (int axis = 0; code.width == 0 && axis < 3; ++axis) put(digits[axis], bitLength(code.bases[axis]));
        Wide number = (static_cast<Wide>(digits.x) * code.bases.y + digits.y) * code.bases.z + digits.z;
        for (int left = code.width; left > 0; left -= 8, number >>= 8U)
            put(static_cast<std::uint8_t>(number), std::min(left, 8));
    }

    std::string finish() {
        put(0, (8 - pendingBits_) % 8);
        return std::move(bytes_);
    }

private:
    std::string bytes_;
    std::uint64_t pending_ = 0;
    int pendingBits_ = 0;
};

class BitReader {
public:
    explicit BitReader(XdrReader bytes) : bytes_(std::move(bytes)) {}

    std::int64_t get(int width) {
        for (; pendingBits_ < width; pendingBits_ += 8) pending_ = pending_ << 8U | bytes_.get<std::uint8_t>();
        pendingBits_ -= width;
        return static_cast<std::int64_t>(pending_ >> pendingBits_ & ((std::uint64_t{1} << width) - 1));
    }

    Point get(const TripleCode& code) {
        const Point& base = code.bases;
        if (code.width == 0) return {get(bitLength(base.x)), get(bitLength(base.y)), get(bitLength(base.z))};
        Wide number = 0;
        for (int done = 0; done < code.width; done += 8)
            number |= static_cast<Wide>(get(std::min(code.width - done, 8))) << done;
        return Vector<Wide>{number / base.z / base.y, number / base.z % base.y, number % base.z}.as<std::int64_t>();
    }

private:
    XdrReader bytes_;
    std::uint64_t pending_ = 0;
    int pendingBits_ = 0;
};

bool within(Point a, Point b, std::int64_t reach) {
    return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.z - b.z)}) < reach;
}

/// Returns the step width to start with, which is wide enough for the closest two consecutive atoms.
int firstStepWidth(const std::vector<Point>& points) {
    std::int64_t closest = std::numeric_limits<std::int64_t>::max();
    for (std::size_t a = 1; a < points.size(); ++a) {
        const Point d = points[a] - points[a - 1];
        closest = std::min(closest, std::abs(d.x) + std::abs(d.y) + std::abs(d.z));
    }
    int width = narrowestStep;
    while (width < widestStep - stepWidthRange && stepBase(width) < closest) ++width;
    return width;
}

std::string compress(std::vector<Point> points, Point low, const TripleCode& absolute, int firstWidth) {
    BitWriter bits;
    int width = firstWidth, previousRun = -1;
    for (std::size_t at = 0; at < points.size();) {
        const std::int64_t reach = stepBase(width) / 2;
        const bool widen = width < firstWidth + stepWidthRange && at > 0 &&
                           within(points[at], points[at - 1], stepBase(firstWidth + stepWidthRange) / 2);
        if (at + 1 < points.size() && within(points[at], points[at + 1], reach)) std::swap(points[at], points[at + 1]);
        int run = 0;
        bool narrow = !widen && width > firstWidth;
        for (std::size_t next = at + 1;
             run < longestRun && next < points.size() && within(points[next], points[next - 1], reach); ++next, ++run)
            narrow = narrow && norm2(points[next] - points[next - 1]) < square(stepBase(width - 1) / 2);
        const int change = widen ? 1 : (narrow && run > 0 ? -1 : 0);

        bits.put(points[at++] - low, absolute);
        const bool announce = run != previousRun || change != 0;
        bits.put(announce ? 1 : 0, 1);
        if (announce) bits.put(3 * run + change + 1, 5);
        for (int k = 0; k < run; ++k, ++at)
            bits.put(points[at] - points[at - 1] + uniform(reach), TripleCode::forSteps(width));
        previousRun = run;
        width += change;
    }
    return bits.finish();
}

std::vector<Point> decompress(XdrReader& in, std::size_t atomCount) {
    const Point low{in.integer(), in.integer(), in.integer()}, high{in.integer(), in.integer(), in.integer()};
    if (high.x < low.x || high.y < low.y || high.z < low.z) in.fail("a frame's bounds are reversed");
    const TripleCode absolute = TripleCode::forRange(low, high);
    int width = in.integer(), run = 0;
    BitReader bits(XdrReader(in.opaque(), in.fileName()));
    std::vector<Point> points;
    while (points.size() < atomCount) {
        points.push_back(low + bits.get(absolute));
        const int code = bits.get(1) != 0 ? static_cast<int>(bits.get(5)) : 3 * run + 1;
        run = code / 3;
        if (width < narrowestStep - 1 || width > widestStep + 1 ||
            (run > 0 && (width < narrowestStep || width > widestStep)))
            in.fail("a frame has an impossible step width");
        for (int k = 0; k < run; ++k)
            points.push_back(points.back() + bits.get(TripleCode::forSteps(width)) - uniform(stepBase(width) / 2));
        if (run > 0) std::iter_swap(points.end() - run - 1, points.end() - run);
        width += code % 3 - 1;
    }
    if (points.size() != atomCount) in.fail("a frame holds more atoms than it announces");
    return points;
}

} // namespace

std::string encodeXtcFrame(const Frame& frame, float precision) {
    const auto atomCount = static_cast<int>(frame.x.size());
    XdrWriter out;
    out.put(xtcMagic, atomCount, static_cast<int>(frame.step), static_cast<float>(frame.time), frame.box, atomCount);
    if (atomCount <= mostUncompressedAtoms) {
        out.put(frame.x);
        return out.take();
    }

    constexpr int largest = 1 << 30; // so that a difference fits an int, too
    std::vector<Point> points(atomCount);
    Point low = uniform(largest), high = uniform(-largest);
    for (int a = 0; a < atomCount; ++a) {
        for (int axis = 0; axis < 3; ++axis) {
            const float scaled = frame.x[a][axis] * precision;
            if (!(std::abs(scaled) < largest))
                throw Error("A coordinate of {:g} nm at step {} does not fit an .xtc file. Lower "
                            "compressed-x-precision, or if the system has blown up, equilibrate it further.",
                            frame.x[a][axis], frame.step);
            points[a][axis] = std::llround(scaled);
            low[axis] = std::min(low[axis], points[a][axis]);
            high[axis] = std::max(high[axis], points[a][axis]);
        }
    }
    out.put(precision);
    for (const IVec3 corner : {low.as<int>(), high.as<int>()}) out.put(corner.x, corner.y, corner.z);
    const int width = firstStepWidth(points);
    out.put(width);
    out.put(std::string_view(compress(std::move(points), low, TripleCode::forRange(low, high), width)));
    return out.take();
}

Frame decodeXtcFrame(XdrReader& in) {
    if (in.integer() != xtcMagic) in.fail("a frame does not start as those of an .xtc do");
    Frame frame;
    const int atomCount = in.integer();
    frame.step = in.integer();
    frame.time = in.real();
    frame.box = in.matrix().as<float>();
    if (in.integer() != atomCount) in.fail("a frame gives two numbers of atoms");
    if (atomCount <= mostUncompressedAtoms) {
        frame.x = in.vectors(atomCount);
        return frame;
    }
    const float spacing = 1 / in.get<float>();
    for (const Point& point : decompress(in, atomCount)) frame.x.push_back(spacing * point.as<float>());
    return frame;
}

} // namespace mdmini
