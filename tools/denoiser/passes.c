// One pass of the denoiser and its gradient, for train.py. The pass is that of src/cpu/denoise/pass.rs.
//
// A picture is stored as [row][channel][PAD + width + PAD], and its width is a multiple of 16.

#include <string.h>

enum { PAD = 16, LANES = 16, TAPS = 8, HIDDEN = 8, UNITS = 16 };
enum { TAP_INPUTS = 4 + HIDDEN, CENTER_INPUTS = TAPS * TAP_INPUTS, INPUTS = CENTER_INPUTS + TAP_INPUTS };
enum { OUT_HIDDEN = TAPS, OUT_FALLOFF = OUT_HIDDEN + HIDDEN, OUT_NOISY = OUT_FALLOFF + 3, OUTPUTS = OUT_NOISY + 1 };
// The channels of the state that passes hand on, and of what they all read.
enum { SIGNAL = 0, TONE = 4, MEMORY = 8, STATE = MEMORY + HIDDEN };
enum { ALBEDO = 0, GEOMETRY = 3, NOISY = 7, NOISY_TONE = 11, INVERSE_NOISE = 12, FIXED = 13 };

typedef float Vec __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int Ints __attribute__((vector_size(4 * LANES), aligned(4)));

// Each layer has a row for each input, and then one of biases.
typedef struct { float first[INPUTS + 1][UNITS], second[UNITS + 1][UNITS], third[UNITS + 1][OUTPUTS]; } Weights;
// The third layer's gradient is transposed, and its biases are summed over lanes later.
typedef struct { Vec first[INPUTS + 1], second[UNITS + 1], third[OUTPUTS], third_bias[OUTPUTS]; } Gradient;
typedef struct { Vec first[UNITS], second[UNITS], out[OUTPUTS]; } Activations;
typedef struct { Vec inputs[INPUTS], distances[TAPS][3], contrast, inverse_contrast, residual; } Features;
typedef struct { Vec falloffs[3], taps[TAPS], noisy, inverse_total; } Kernel;
// Offsets in floats: between channels, and to the eight taps and the centre.
typedef struct { long channel, state[TAPS + 1], fixed[TAPS + 1]; } Stencil;

#define INLINE static inline __attribute__((always_inline))
#define AT(picture, offset, index) (*(Vec *)((picture) + (offset) + (index) * at->channel))
#define EACH(index, count) _Pragma("GCC unroll 20") for (int index = 0; index < (count); index++)

static const float LN_2 = 0.69314718f, TONE_FLOOR = 1.0f / 64, MOST_LOGIT = 16, SIGNS[4] = {1, 1, 1, -1};
static const float DISTANCE_SCALES[3] = {65536, 1024, 1024};
static const Vec ZERO = {0};

INLINE Vec only(Ints mask, Vec value) { return (Vec)(mask & (Ints)value); }
INLINE Vec pick(Ints mask, Vec yes, Vec no) { return (Vec)((mask & (Ints)yes) | (~mask & (Ints)no)); }
INLINE Vec clamp(Vec x, float low, float high) { return pick(x < low, ZERO + low, pick(x > high, ZERO + high, x)); }
INLINE Vec to_float(Ints x) { return __builtin_convertvector(x, Vec); }
INLINE Vec rough_log2(Vec x) { return to_float((Ints)x - 0x3f800000) * 0x1p-23f; }
INLINE Vec rough_log2_slope(Vec x) { return (Vec)(0x7f000000 - ((Ints)x & 0x7f800000)); }

INLINE Vec log2_of(Vec x) {
    Ints octave = ((Ints)x - 0x3f3504f3) >> 23;
    Vec mantissa = (Vec)((Ints)x - (octave << 23)), ratio = (mantissa - 1) / (mantissa + 1), square = ratio * ratio;
    return ratio * (2.88539f + square * (0.9617967f + square * (0.577078f + square * 0.4121986f))) + to_float(octave);
}

INLINE Vec exp2_of(Vec x) {
    Ints octave = __builtin_convertvector(x + 128.5f, Ints) - 128;
    Vec part = x - to_float(octave);
    Vec power = 1 + part * (LN_2 + part * (0.2402265f + part * (0.0555041f + part * (0.0096181f + part * 0.0013334f))));
    return (Vec)((Ints)power + (octave << 23));
}

static int mirror(int index, int count) { return index < 0 ? -1 - index : index < count ? index : 2 * count - 1 - index; }

static Stencil stencil(int x, int y, int width, int height, int step) {
    Stencil at = {.channel = width + 2 * PAD};
    static const int PLACES[TAPS + 1] = {0, 1, 2, 3, 5, 6, 7, 8, 4};
    EACH(tap, TAPS + 1) {
        long row = mirror(y + (PLACES[tap] / 3 - 1) * step, height), column = PAD + x + (PLACES[tap] % 3 - 1) * step;
        at.state[tap] = row * STATE * at.channel + column;
        at.fixed[tap] = row * FIXED * at.channel + column;
    }
    return at;
}

INLINE void gather(const Stencil *at, float *state, float *fixed, Features *features) {
    long center = at->state[TAPS];
    Vec contrast = ZERO + 1e-5f, tone = ZERO, *inputs = features->inputs;
    for (int tap = 0; tap < TAPS; tap++, inputs += TAP_INPUTS) {
        Vec rise = ZERO, distances[3] = {0};
        EACH(c, 4) {
            Vec change = AT(state, at->state[tap], TONE + c) - AT(state, center, TONE + c);
            rise += change * SIGNS[c];
            distances[0] += change * change;
        }
        EACH(c, 7) {
            Vec change = AT(fixed, at->fixed[tap], c) - AT(fixed, at->fixed[TAPS], c);
            distances[c < GEOMETRY ? 1 : 2] += change * change;
        }
        contrast += distances[0] * 0.125f;
        inputs[0] = rise;
        EACH(k, 3) {
            features->distances[tap][k] = distances[k];
            inputs[1 + k] = rough_log2(1 + distances[k] * DISTANCE_SCALES[k]) * 0.125f;
        }
        EACH(c, HIDDEN) inputs[4 + c] = AT(state, at->state[tap], MEMORY + c);
    }
    features->contrast = contrast;
    for (int lane = 0; lane < LANES; lane++) features->inverse_contrast[lane] = 0.5f / __builtin_sqrtf(contrast[lane]);
    EACH(tap, TAPS) features->inputs[tap * TAP_INPUTS] *= features->inverse_contrast;
    EACH(c, 4) tone += AT(state, center, TONE + c) * SIGNS[c];
    features->residual = (AT(fixed, at->fixed[TAPS], NOISY_TONE) - tone) * AT(fixed, at->fixed[TAPS], INVERSE_NOISE);
    inputs[0] = rough_log2(contrast) * 0.125f + 1;
    inputs[1] = tone * 0.0625f;
    inputs[2] = AT(state, center, SIGNAL + 3) - 1;
    inputs[3] = clamp(features->residual, -2, 2);
    EACH(c, HIDDEN) inputs[4 + c] = AT(state, center, MEMORY + c);
}

INLINE void layer(const float *weights, const Vec *inputs, int input_count, Vec *outputs, int count, int rectify) {
    Vec sums[OUTPUTS];
    EACH(o, count) sums[o] = ZERO + weights[input_count * count + o];
    for (int i = 0; i < input_count; i++) EACH(o, count) sums[o] += inputs[i] * weights[i * count + o];
    EACH(o, count) outputs[o] = rectify ? only(sums[o] > 0, sums[o]) : sums[o];
}

INLINE Kernel kernel(const Features *features, const Vec *out) {
    Kernel made;
    Vec noise = features->inputs[CENTER_INPUTS + 4] + out[OUT_HIDDEN];
    EACH(k, 3) made.falloffs[k] = exp2_of(clamp(4 * out[OUT_FALLOFF + k] - (k ? ZERO : 8 * noise), -24, 24));
    made.noisy = exp2_of(clamp(4 * out[OUT_NOISY], -40, MOST_LOGIT));
    Vec total = 1 + made.noisy;
    EACH(tap, TAPS) {
        Vec logit = 4 * out[tap];
        EACH(k, 3) logit -= made.falloffs[k] * features->distances[tap][k];
        total += made.taps[tap] = exp2_of(clamp(logit, -40, MOST_LOGIT));
    }
    made.inverse_total = 1 / total;
    return made;
}

void forward(int width, int height, int step, Weights *weights, float *fixed, float *state, float *next, Activations *kept) {
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x += LANES, kept++) {
            const Stencil place = stencil(x, y, width, height, step), *at = &place;
            long center = at->state[TAPS];
            Features features;
            gather(at, state, fixed, &features);
            layer(*weights->first, features.inputs, INPUTS, kept->first, UNITS, 1);
            layer(*weights->second, kept->first, UNITS, kept->second, UNITS, 1);
            layer(*weights->third, kept->second, UNITS, kept->out, OUTPUTS, 0);
            Kernel shares = kernel(&features, kept->out);
            EACH(c, 4) {
                Vec sum = AT(state, center, SIGNAL + c) + shares.noisy * AT(fixed, at->fixed[TAPS], NOISY + c);
                EACH(tap, TAPS) sum += shares.taps[tap] * AT(state, at->state[tap], SIGNAL + c);
                Vec mean = AT(next, center, SIGNAL + c) = sum * shares.inverse_total;
                AT(next, center, TONE + c) = c < 3 ? log2_of(mean + TONE_FLOOR) : 2 * mean;
            }
            EACH(c, HIDDEN) AT(next, center, MEMORY + c) = AT(state, center, MEMORY + c) + kept->out[OUT_HIDDEN + c];
        }
        for (int c = 0; c < STATE; c++) {
            float *row = next + (y * STATE + c) * (long)(width + 2 * PAD) + PAD;
            EACH(x, PAD) row[-1 - x] = row[x], row[width + x] = row[width - 1 - x];
        }
    }
}

// Adds the outer products of `rows` with the sixteen `columns`, summed over the lanes. With `bias`, a row of ones follows.
INLINE void add_outer(Vec *sums, const Vec *rows, int count, const Vec *columns, int bias) {
    Vec turned[LANES], before[LANES];
    EACH(i, LANES) turned[i] = columns[i];
    EACH(round, 4) {
        EACH(i, LANES) before[i] = turned[i];
        EACH(i, LANES / 2) {
            const Ints low = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
            turned[2 * i] = __builtin_shuffle(before[i], before[i + 8], low);
            turned[2 * i + 1] = __builtin_shuffle(before[i], before[i + 8], low + 8);
        }
    }
    for (int i = 0; i < count; i += 4) {
        Vec four[4];
        EACH(j, 4) four[j] = sums[i + j];
        EACH(lane, LANES) EACH(j, 4) four[j] += turned[lane] * ((const float *)&rows[i + j])[lane];
        EACH(j, 4) sums[i + j] = four[j];
    }
    if (bias) EACH(lane, LANES) sums[count] += turned[lane];
}

INLINE void layer_backward(const float *weights, const Vec *d_outputs, int count, Vec *d_inputs, int input_count) {
    Vec held[OUTPUTS];
    EACH(o, count) held[o] = d_outputs[o];
    for (int i = 0; i < input_count; i += 4) {
        Vec four[4] = {0};
        EACH(o, count) EACH(j, 4) four[j] += held[o] * weights[(i + j) * count + o];
        EACH(j, 4) d_inputs[i + j] = four[j];
    }
}

// From the loss's gradient by `next`, adds that by the weights to `gradient`, and writes that by `state`.
void backward(int width, int height, int step, Weights *weights, float *fixed, float *state, float *next, Activations *kept,
              float *d_next, float *d_state, Gradient *gradient) {
    memset(d_state, 0, sizeof(float) * height * STATE * (width + 2 * PAD));
    for (int y = 0; y < height; y++) {
        for (int c = 0; c < STATE; c++) {
            float *row = d_next + (y * STATE + c) * (long)(width + 2 * PAD) + PAD;
            EACH(x, PAD) row[x] += row[-1 - x], row[width - 1 - x] += row[width + x];
        }
        for (int x = 0; x < width; x += LANES, kept++) {
            const Stencil place = stencil(x, y, width, height, step), *at = &place;
            long center = at->state[TAPS];
            Features features;
            gather(at, state, fixed, &features);
            Kernel shares = kernel(&features, kept->out);

            // The weighted mean.
            Vec d_sum[4], mean[4], d_out[OUTPUTS] = {0}, d_color_distances[TAPS], d_noisy = ZERO;
            EACH(c, 4) {
                mean[c] = AT(next, center, SIGNAL + c);
                Vec slope = c < 3 ? 1 / (LN_2 * (mean[c] + TONE_FLOOR)) : ZERO + 2;
                d_sum[c] = (AT(d_next, center, SIGNAL + c) + AT(d_next, center, TONE + c) * slope) * shares.inverse_total;
                d_noisy += d_sum[c] * (AT(fixed, at->fixed[TAPS], NOISY + c) - mean[c]);
            }
            d_out[OUT_NOISY] = only(shares.noisy < 65535, d_noisy * shares.noisy * (4 * LN_2));
            EACH(tap, TAPS) {
                Vec d_share = ZERO;
                EACH(c, 4) d_share += d_sum[c] * (AT(state, at->state[tap], SIGNAL + c) - mean[c]);
                Vec d_logit = only((shares.taps[tap] < 65535) & (shares.taps[tap] > 1e-12f), d_share * shares.taps[tap] * LN_2);
                d_out[tap] = 4 * d_logit;
                d_color_distances[tap] = -d_logit * shares.falloffs[0];
                EACH(k, 3) d_out[OUT_FALLOFF + k] -= d_logit * features.distances[tap][k] * shares.falloffs[k] * (4 * LN_2);
            }
            EACH(k, 3) d_out[OUT_FALLOFF + k] = only(shares.falloffs[k] < 16777000, d_out[OUT_FALLOFF + k]);
            EACH(c, HIDDEN) d_out[OUT_HIDDEN + c] = AT(d_next, center, MEMORY + c);
            d_out[OUT_HIDDEN] -= 2 * d_out[OUT_FALLOFF];

            // The network.
            Vec d_second[UNITS], d_first[UNITS], d_inputs[INPUTS];
            add_outer(gradient->third, d_out, OUTPUTS, kept->second, 0);
            EACH(o, OUTPUTS) gradient->third_bias[o] += d_out[o];
            layer_backward(*weights->third, d_out, OUTPUTS, d_second, UNITS);
            EACH(u, UNITS) d_second[u] = only(kept->second[u] > 0, d_second[u]);
            add_outer(gradient->second, kept->first, UNITS, d_second, 1);
            layer_backward(*weights->second, d_second, UNITS, d_first, UNITS);
            EACH(u, UNITS) d_first[u] = only(kept->first[u] > 0, d_first[u]);
            add_outer(gradient->first, features.inputs, INPUTS, d_first, 1);
            layer_backward(*weights->first, d_first, UNITS, d_inputs, INPUTS);

            // Its inputs.
            Vec *d_center = d_inputs + CENTER_INPUTS, d_tone[4];
            Vec d_contrast = d_center[0] * 0.125f * rough_log2_slope(features.contrast), along = ZERO;
            EACH(tap, TAPS) along += d_inputs[tap * TAP_INPUTS] * features.inputs[tap * TAP_INPUTS];
            d_contrast -= along * 0.5f / features.contrast;
            Vec d_residual = only((features.residual > -2) & (features.residual < 2), d_center[3]);
            EACH(c, 4) d_tone[c] = SIGNS[c] * (d_center[1] * 0.0625f - d_residual * AT(fixed, at->fixed[TAPS], INVERSE_NOISE));
            for (int tap = 0; tap < TAPS; tap++) {
                Vec *d_tap = d_inputs + tap * TAP_INPUTS;
                Vec slope = rough_log2_slope(1 + features.distances[tap][0] * DISTANCE_SCALES[0]) * DISTANCE_SCALES[0];
                Vec d_distance = d_color_distances[tap] + (d_contrast + d_tap[1] * slope) * 0.125f;
                EACH(c, 4) {
                    Vec change = AT(state, at->state[tap], TONE + c) - AT(state, center, TONE + c);
                    Vec d_change = 2 * d_distance * change + d_tap[0] * features.inverse_contrast * SIGNS[c];
                    d_tone[c] -= d_change;
                    AT(d_state, at->state[tap], TONE + c) += d_change;
                    AT(d_state, at->state[tap], SIGNAL + c) += d_sum[c] * shares.taps[tap];
                }
                EACH(c, HIDDEN) AT(d_state, at->state[tap], MEMORY + c) += d_tap[4 + c];
            }
            d_sum[3] += d_center[2];
            EACH(c, 4) AT(d_state, center, TONE + c) += d_tone[c], AT(d_state, center, SIGNAL + c) += d_sum[c];
            EACH(c, HIDDEN) AT(d_state, center, MEMORY + c) += d_center[4 + c] + d_out[OUT_HIDDEN + c];
        }
    }
}
