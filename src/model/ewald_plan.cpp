#include "model/ewald_plan.h"

#include <complex>

#include "model/rational_fit.h"

namespace mdmini {
namespace {

/// Returns the x at which a function that falls from 1 towards 0 reaches `value`.
template <class Falling> double solveFalling(Falling function, double value) {
    double low = 0, high = 30;
    for (int round = 0; round < 60; ++round) {
        const double middle = (low + high) / 2;
        (function(middle) > value ? low : high) = middle;
    }
    return low;
}

double dispersionScreening(double y) { return std::exp(-y * y) * (1 + y * y + square(y * y) / 2); }

/// Returns 1 / |Fourier transform of the spline|^2 for each frequency of an axis.
std::vector<double> undoSpline(const PmeSettings& settings, int size) {
    std::vector<float> weights;
    withPmeWindow(settings, [&]<class Window>() {
        const Window spline(0, {});
        weights.assign(spline.weight.begin(), spline.weight.end());
    });
    std::vector<double> factors;
    for (int m = 0; m < size; ++m) {
        const bool vanishes = settings.order % 2 == 1 && 2 * m == size; // It takes its neighbours' value instead.
        std::complex<double> sum;
        for (int j = 0; j < settings.order; ++j)
            sum += std::polar<double>(weights[j], 2 * pi * j * (vanishes ? m - 1 : m) / size);
        factors.push_back(1 / std::norm(sum));
    }
    return factors;
}

/// Returns W(v)^2 / (sum of W(v + j)^2)^2 for each frequency v of an axis, where W is the window's transform. This
/// minimises the mean error of the potential (Hockney and Eastwood, Computer Simulation Using Particles, chapter 8).
std::vector<double> undoProlate(const Prolate& window, int size) {
    const auto power = [&](double cycles) { return square(window.spectrum(pi * ProlateWindow::order * cycles)); };
    std::vector<double> factors(size);
    for (int m = 0; 2 * m <= size; ++m) {
        const double cycles = static_cast<double>(m) / size;
        factors[m] = factors[(size - m) % size] =
            power(cycles) / square(power(cycles - 1) + power(cycles) + power(cycles + 1));
    }
    return factors;
}

/// Each polynomial meets the window at Chebyshev's extrema, which include the ends. So no weight jumps between cells.
WindowPolynomials fitWindow(const Prolate& window) {
    constexpr int degree = WindowPolynomials::degree;
    constexpr double width = ProlateWindow::order;
    WindowPolynomials fit{};
    for (std::size_t point = 0; point < fit.weight.size(); ++point) {
        std::vector<Column> columns(degree + 2, Column(degree + 1));
        for (int row = 0; row <= degree; ++row) {
            const double u = std::cos(pi * row / degree) / 2;
            for (int n = 0; n <= degree; ++n) columns[n][row] = std::pow(u, n);
            columns.back()[row] = window.at(2 * (static_cast<double>(point) - 2 - u) / width) / width;
        }
        const Column powers = leastSquares(std::move(columns));
        for (int n = 0; n <= degree; ++n) fit.weight[point][n] = static_cast<float>(powers[n]);
        for (int n = 1; n <= degree; ++n) fit.slope[point][n - 1] = static_cast<float>(n * powers[n]);
    }
    return fit;
}

} // namespace

std::vector<double> CoulombSplit::correctionPowers() const {
    std::vector<double> powers = polynomial->powers();
    for (int n = 0; n < std::ssize(powers); ++n) powers[n] /= -(2 * n + 1) * std::pow(cutoff, 2 * n + 1);
    return powers;
}

std::vector<double> CoulombSplit::correctionForcePowers() const {
    std::vector<double> powers = correctionPowers();
    for (int n = 0; n < std::ssize(powers); ++n) powers[n] *= -2 * n;
    return {powers.begin() + 1, powers.end()};
}

double CoulombSplit::shortRange(double r) const {
    return polynomial ? 1 / r + correction(r * r) : std::erfc(beta * r) / r;
}

double CoulombSplit::correction(double r2) const {
    return polynomial ? sumPowers(correctionPowers(), r2) : -std::erf(beta * std::sqrt(r2)) / std::sqrt(r2);
}

double CoulombSplit::correctionForceOverR(double r2) const {
    if (polynomial) return sumPowers(correctionForcePowers(), r2);
    return (2 * beta / std::sqrt(pi) * std::exp(-beta * beta * r2) + correction(r2)) / r2;
}

double CoulombSplit::selfEnergy(double squaredCharges) const {
    return -squaredCharges * (polynomial ? polynomial->at(0) / (2 * cutoff) : beta / std::sqrt(pi));
}

// It is -Q^2 / 2 times the integral of the pairs' part over all space.
double CoulombSplit::netChargeEnergy(double charge) const {
    if (!polynomial) return -pi * square(charge / beta) / 2;
    double secondMoment = 0;
    for (int n = 0; n < std::ssize(polynomial->powers()); ++n) secondMoment += polynomial->powers()[n] / (2 * n + 3);
    return -pi * square(charge * cutoff) * secondMoment;
}

double DispersionSplit::meshShare(double r) const { return 1 - dispersionScreening(gamma * r); }

double DispersionSplit::selfEnergy(double summedC6) const { return square(cube(gamma)) * summedC6 / 12; }

int nextSmoothSize(int least) {
    for (int size = roundUp(least, 4);; size += 4) {
        int rest = size;
        for (const int factor : {2, 3, 5, 7})
            while (rest % factor == 0) rest /= factor;
        if (rest == 1) return size;
    }
}

EwaldPlan::EwaldPlan(const Parameters& p) : order(p.pmeOrder), meshSize(p.fourierSize) {
    if (p.usesCoulombPme())
        coulomb = {.cutoff = p.rcoulomb,
                   .beta = solveFalling([](double y) { return std::erfc(y); }, p.ewaldRtol) / p.rcoulomb,
                   .atCutoff = p.ewaldRtol / p.rcoulomb};
    if (p.usesLjPme()) dispersion = {solveFalling(dispersionScreening, p.ewaldRtolLj) / p.rvdw};
}

PmeSettings EwaldPlan::meshFor(PmeKind kind, float scale, float largestAmount) const {
    const bool isCoulomb = kind == PmeKind::Coulomb, isPolynomial = isCoulomb && coulomb->polynomial;
    const double splitting = isCoulomb ? coulomb->beta : dispersion->gamma;
    return {.kind = kind,
            .size = meshSize,
            .order = order,
            .splitting = static_cast<float>(isPolynomial ? coulomb->cutoff : splitting),
            .scale = scale,
            .largestAmount = largestAmount,
            .polynomialSplit = isPolynomial,
            .prolateWindow = window.has_value(),
            .window = window ? fitWindow(*window) : WindowPolynomials{}};
}

std::vector<float> EwaldPlan::tablesFor(const PmeSettings& settings) const {
    std::vector<double> tables;
    for (const int size : {settings.size.x, settings.size.y, settings.size.z})
        std::ranges::copy(window ? undoProlate(*window, size) : undoSpline(settings, size), std::back_inserter(tables));
    for (int k = 0; settings.polynomialSplit && k < SpectrumTable::length; ++k) {
        const double s = k * double{SpectrumTable::step};
        tables.insert(tables.end(), {coulomb->polynomial->spectrum(s), coulomb->polynomial->spectrumSlope(s)});
    }
    return {tables.begin(), tables.end()};
}

} // namespace mdmini
