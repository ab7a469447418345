#include "model/prolate.h"

#include <cmath>
#include <numeric>

#include "model/rational_fit.h"

namespace mdmini {
namespace {

/// Returns the integral of (1 - x^2)^n cos(s x) from 0 to 1, which is 2^n n! j_n(s) / s^n (NIST DLMF 10.54.1).
double spectrumOfPower(int n, double s) {
    s = std::max(std::abs(s), 1e-7);
    return std::pow(2 / s, n) * std::tgamma(n + 1) * std::sph_bessel(n, s);
}

} // namespace

double sumPowers(const std::vector<double>& coefficients, double x) {
    return std::accumulate(coefficients.rbegin(), coefficients.rend(), 0.0,
                           [&](double sum, double c) { return sum * x + c; });
}

// This is a least-squares fit of X(0) to 1 and of the spectrum's tail to 0. Scaling then makes the first exact.
Prolate::Prolate(double bandwidth, int degree) : powers_(degree + 1) {
    constexpr int samples = 160;
    constexpr double spacing = 0.4;
    std::vector<Column> columns(degree + 1, Column(samples + 1));
    for (int n = 1; n <= degree; ++n) {
        columns[n - 1][0] = spectrumOfPower(n, 0);
        for (int k = 1; k <= samples; ++k) columns[n - 1][k] = spectrumOfPower(n, bandwidth + (k - 0.5) * spacing);
    }
    columns[degree][0] = 1;
    a_ = leastSquares(std::move(columns));
    const double integral = spectrum(0);
    for (int n = 1; n <= degree; ++n) {
        double term = a_[n - 1] /= integral;
        for (int k = 0; k <= n; ++k, term *= static_cast<double>(k - 1 - n) / k) powers_[k] += term;
    }
}

double Prolate::at(double x) const { return sumPowers(powers_, x * x); }

double Prolate::spectrum(double s) const {
    double sum = 0;
    for (int n = 1; n <= std::ssize(a_); ++n) sum += a_[n - 1] * spectrumOfPower(n, s);
    return sum;
}

// Integrating by parts turns the slope for one power of y into the spectrum of the next.
double Prolate::spectrumSlope(double s) const {
    double sum = 0;
    for (int n = 1; n <= std::ssize(a_); ++n) sum -= a_[n - 1] * s / (2 * n + 2) * spectrumOfPower(n + 1, s);
    return sum;
}

} // namespace mdmini
