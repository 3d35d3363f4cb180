// The device's only kernels. No thread talks to another and none adds atomically, so a run repeats
// bit for bit, and a loop over the threads on the host computes the same thing.
// Compile without contraction (--fmad=false): the double-double steps rely on each rounding.

typedef long long integer;

// The records of design/kernel_plan.py.
struct Slot { integer factor, factors, base, extent, count; };
struct Factor { integer column, count, span, spans, degree, table, bernstein, lane, size, skip; };
struct Span { integer first; double origin, origin_lo, rate, rate_lo, period, period_lo; };

struct DoubleDouble { double hi, lo; };

__device__ inline DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    double total = a.hi + b.hi, shifted = total - a.hi;
    double error = ((a.hi - (total - shifted)) + (b.hi - shifted)) + (a.lo + b.lo);
    double hi = total + error;
    return {hi, error - (hi - total)};
}

__device__ inline DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    double product = a.hi * b.hi;
    return {product, fma(a.lo, b.hi, fma(a.hi, b.lo, fma(a.hi, b.hi, -product)))};
}

// a*b + c, in double-double or in the high parts alone.
template <bool precise> __device__ inline DoubleDouble madd(DoubleDouble a, DoubleDouble b, DoubleDouble c) {
    return precise ? c + a * b : DoubleDouble{fma(a.hi, b.hi, c.hi), 0.0};
}

__device__ inline int below(DoubleDouble t, const Span &span) {
    return t.hi < span.origin || (t.hi == span.origin && t.lo < span.origin_lo);
}

// A chunk's columns, and the plan that turns them into rows of the raw design.
#define DESIGN_PARAMETERS                                                                     \
    const Slot *slots, const Factor *factors, const Span *spans, const double *table,         \
        const double *table_lo, const double *x, const double *x_lo, integer has_lo,          \
        integer rows, integer slot_count
#define DESIGN slots, factors, spans, table, table_lo, x, x_lo, has_lo, rows, slot_count

// Write a slot's four values at one row, and return the raw column of the first.
template <bool precise>
__device__ inline integer evaluate(DESIGN_PARAMETERS, integer s, integer row, DoubleDouble values[4]) {
    const Slot slot = slots[s];
    integer start = 0;
    for (integer f = slot.factor; f < slot.factor + slot.factors; ++f) {
        const Factor &factor = factors[f];
        DoubleDouble before = values[0];
        for (int a = 1; a < 4; ++a)
            if (a == factor.lane) before = values[a];
        integer first = factor.skip, at = factor.column * rows + row;
        if (factor.spans == 0) {
            for (int a = 0; a < 4; ++a, at += rows)
                values[a] = a < factor.count ? DoubleDouble{x[at], has_lo ? x_lo[at] : 0.0} : DoubleDouble{0.0, 0.0};
        } else {
            const Span *own = spans + factor.span;
            DoubleDouble t = {x[at], has_lo ? x_lo[at] : 0.0};
            if (own->period != 0.0) {
                const DoubleDouble period = {own->period, own->period_lo};
                double turns = -floor(((t.hi - own->origin) + (t.lo - own->origin_lo)) / own->period);
                t = t + DoubleDouble{turns, 0.0} * period;
                // Rounding can miscount the turns by one. Exact comparisons put that right.
                turns = below(t, own[0]) + below(t, own[factor.spans - 1]) - 1;
                t = t + DoubleDouble{turns, 0.0} * period;
            }
            int i = 0;
            for (int remaining = factor.spans; remaining > 1; remaining -= remaining >> 1)
                if (t.hi >= own[i + (remaining >> 1)].origin) i += remaining >> 1;
            while (i > 0 && t.hi == own[i].origin && t.lo < own[i].origin_lo) --i;
            const Span span = own[i];
            first += span.first;
            const integer at_span = 4 * i * (factor.degree + 1);
            const bool inside = 0 < i && i < factor.spans - 1;
            for (int a = 0; a < 4; ++a) values[a] = {0.0, 0.0};
            // Beyond its domain a B-spline's terms can cancel, so it takes double-double there.
            if (precise || (factor.bernstein && !inside)) {
                DoubleDouble offset = DoubleDouble{t.hi, 0.0} + DoubleDouble{-span.origin, 0.0};
                offset = (offset + DoubleDouble{t.lo, 0.0}) + DoubleDouble{-span.origin_lo, 0.0};
                const DoubleDouble u = offset * DoubleDouble{span.rate, span.rate_lo};
                for (integer k = factor.degree; k >= 0; --k) {
                    const integer j = factor.table + at_span + 4 * k;
                    for (int a = 0; a < 4; ++a)
                        values[a] = madd<true>(values[a], u, {table[j + a], table_lo[j + a]});
                }
            } else {
                // Horner's rule in u, on coefficients times powers of v: 1 - u in Bernstein's form.
                const double u = ((t.hi - span.origin) + (t.lo - span.origin_lo)) * span.rate;
                double v = 1.0, power = 1.0;
                if (factor.bernstein)
                    v = ((own[i + 1].origin - t.hi) + (own[i + 1].origin_lo - t.lo)) * span.rate;
                for (integer k = factor.degree; k >= 0; --k, power *= v) {
                    const integer j = (factor.bernstein ? factor.bernstein : factor.table) + at_span + 4 * k;
                    for (int a = 0; a < 4; ++a) values[a].hi = fma(values[a].hi, u, table[j + a] * power);
                }
            }
        }
        if (factor.lane < 0) {
            start = first;
        } else {
            start = (start + factor.lane) * factor.size + first;
            for (int a = 0; a < 4; ++a) values[a] = madd<precise>(before, values[a], {0.0, 0.0});
        }
    }
    return slot.base + start;
}

__device__ inline integer thread() { return (integer)blockIdx.x * blockDim.x + threadIdx.x; }

// One thread for each slot of each row: write scale*B into zeroed rows of `width` doubles.
extern "C" __global__ void basis_rows(DESIGN_PARAMETERS, integer precise, const double *scale,
                                      integer width, double *hi, double *lo) {
    const integer row = thread() / slot_count, s = thread() % slot_count;
    if (row >= rows) return;
    DoubleDouble values[4] = {};
    const integer at = row * width + (precise ? evaluate<true>(DESIGN, s, row, values)
                                           : evaluate<false>(DESIGN, s, row, values));
    for (int a = 0; a < 4; ++a) {
        if (a >= slots[s].count) continue;
        hi[at + a] = precise ? values[a].hi : values[a].hi * scale[row];
        if (precise) lo[at + a] = values[a].lo;
    }
}

template <bool precise>
__device__ inline double row_dot(DESIGN_PARAMETERS, integer row, const double *c, const double *c_lo) {
    DoubleDouble total = {0.0, 0.0}, values[4] = {};
    for (integer s = 0; s < slot_count; ++s) {
        const integer at = evaluate<precise>(DESIGN, s, row, values);
        for (int a = 0; a < 4; ++a)
            if (a < slots[s].count)
                total = madd<precise>(values[a], {c[at + a], precise ? c_lo[at + a] : 0.0}, total);
    }
    return total.hi;
}

// One thread for each row: eta = Bc.
extern "C" __global__ void basis_dot(DESIGN_PARAMETERS, integer precise, const double *c,
                                     const double *c_lo, double *eta) {
    const integer row = thread();
    if (row >= rows) return;
    eta[row] = precise ? row_dot<true>(DESIGN, row, c, c_lo) : row_dot<false>(DESIGN, row, c, c_lo);
}

// A slot at a time, so that the sums that all threads are adding to fit in the card's caches.
template <bool precise>
__device__ inline void add_rows(DESIGN_PARAMETERS, integer count, const double *u, double *hi,
                                double *lo) {
    DoubleDouble values[4] = {};
    for (integer s = 0; s < slot_count; ++s) {
        const integer lanes = slots[s].count;
        for (integer row = thread(); row < rows; row += count) {
            const integer at = evaluate<precise>(DESIGN, s, row, values);
            DoubleDouble sums[4] = {};
            for (int a = 0; a < 4; ++a)
                if (a < lanes) sums[a] = {hi[at + a], precise ? lo[at + a] : 0.0};
            const DoubleDouble factor = {u[row], 0.0};
            for (int a = 0; a < 4; ++a) {
                if (a >= lanes) continue;
                const DoubleDouble sum = madd<precise>(values[a], factor, sums[a]);
                hi[at + a] = sum.hi;
                if (precise) lo[at + a] = sum.lo;
            }
        }
    }
}

// Each of `count` threads adds every count-th row of u*B to a zeroed row of `width` of its own.
extern "C" __global__ void basis_sums(DESIGN_PARAMETERS, integer precise, const double *u,
                                      integer count, integer width, double *hi, double *lo) {
    const integer at = thread() * width;
    if (thread() >= count) return;
    if (precise) add_rows<true>(DESIGN, count, u, hi + at, lo + at);
    else add_rows<false>(DESIGN, count, u, hi + at, lo + at);
}

// One thread for each entry of B'WB and each run of `run` rows, in double-double: the upper
// triangle, with its diagonal halved.
extern "C" __global__ void precise_gram(const double *hi, const double *lo, const double *w,
                                     integer rows, integer run, integer width, double *out,
                                     double *out_lo) {
    const integer j = thread() % width, i = thread() / width % width;
    const integer begin = thread() / width / width * run;
    if (begin >= rows || j < i) return;
    DoubleDouble total = {0.0, 0.0};
    for (integer r = begin; r < begin + run && r < rows; ++r) {
        if (hi[r * width + i] == 0.0) continue;
        const DoubleDouble left = DoubleDouble{i == j ? w[r] / 2 : w[r], 0.0} * DoubleDouble{hi[r * width + i], lo[r * width + i]};
        total = total + left * DoubleDouble{hi[r * width + j], lo[r * width + j]};
    }
    out[thread()] = total.hi;
    out_lo[thread()] = total.lo;
}
