/* WAV and FLAC, through libsndfile. An array is (frames) or (channels, frames). */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "client/console.h"
#include "client/formats/input.h"
#include "client/formats/result.h"
#include "common/memory.h"
#include "common/units.h"

constexpr int MOST_CHANNELS = 1024; /* libsndfile's limit */
constexpr int SAMPLES_AT_A_TIME = 64 * MOST_CHANNELS;
constexpr int LEAST_PLACEHOLDER = 0x7fff0000; /* for the size of a WAV that was written to a pipe */
constexpr unsigned LARGEST_PLAIN_WAV = 4'000'000'000;

/* A stream's header may not know its length, so the frames are counted as they come. */
static bool read_samples(struct input *input, SNDFILE *sound, const SF_INFO *info,
                         struct error *error)
{
    struct array *array = &input->array;
    bool is_float = (info->format & SF_FORMAT_SUBMASK) == SF_FORMAT_FLOAT;
    *array = (struct array){floating_dtype(!is_float, false), .rate = info->samplerate};
    array->fortran_order = info->channels > 1; /* which is what interleaved means */
    if (info->channels > 1)
        array->shape[array->rank++] = (uint64_t)info->channels;
    uint64_t *frames = &array->shape[array->rank++];
    *frames = info->frames == SF_COUNT_MAX ? 1 : (uint64_t)info->frames;
    if (!array_check_size(array, input->name, error))
        return false;

    size_t frame_bytes = (size_t)info->channels * dtype_size(array->dtype);
    sf_count_t room = 0, count = 0;
    for (*frames = 0; count == room && array_count(array) <= MAX_ELEMENTS;
         *frames += (uint64_t)count) {
        room = (sf_count_t)*frames + SAMPLES_AT_A_TIME / info->channels;
        input->bytes = reallocate(input->bytes, *frames + (size_t)room, frame_bytes);
        void *next = (char *)input->bytes + *frames * frame_bytes;
        count = is_float ? sf_readf_float(sound, next, room) : sf_readf_double(sound, next, room);
    }
    if (sf_error(sound) || (info->frames != SF_COUNT_MAX && *frames != (uint64_t)info->frames))
        return input_fails(input, error, "it is damaged or cut short after frame %s",
                           format_count(*frames).text);
    return array_check_size(array, input->name, error);
}

/* libsndfile reads what there is of such a file, as players do, and says nothing. */
static void mention_missing_end(const struct input *input)
{
    struct {
        char tag[4];
        uint32_t size;
    } riff;
    if (pread(input->file, &riff, sizeof riff, 0) == sizeof riff &&
        memcmp(riff.tag, "RIFF", 4) == 0 && riff.size > input->about.st_size &&
        riff.size < LEAST_PLACEHOLDER)
        say("%s is shorter than its header says, so it may have been cut off", input->name);
}

bool read_audio(struct input *input, struct error *error)
{
    SF_INFO info = {};
    SNDFILE *sound = sf_open_fd(input->file, SFM_READ, &info, false);
    if (!sound)
        return input_fails(input, error, "cannot read it as audio: %s", sf_strerror(nullptr));
    bool is_read = read_samples(input, sound, &info, error);
    sf_close(sound);
    if (is_read)
        mention_missing_end(input);
    return is_read;
}

bool suits_wav(const struct result *result, struct error *error)
{
    double rate = result->array.rate;
    if (is_complex(result->array.dtype))
        return FAIL(error, ERROR_PARAMS, "the result is complex, and a WAV holds real samples");
    if (result->array.rank > 2 || result_rows(result) > MOST_CHANNELS)
        return FAIL(error, ERROR_PARAMS, "the result has the shape %s, not (channels, frames)",
                    format_shape(&result->array).text);
    if (rate == 0)
        return FAIL(error, ERROR_PARAMS, "the result has no sample rate; give one with --rate");
    return (rate == floor(rate) && rate <= INT_MAX) ||
           FAIL(error, ERROR_PARAMS, "a WAV's sample rate is a whole number, not %g", rate);
}

/* `peak` is that of the finite samples. */
static bool write_samples(const struct result *result, SNDFILE *sound, double *peak)
{
    uint64_t channels = result_rows(result), frames = result_columns(result);
    float *buffer = allocate(SAMPLES_AT_A_TIME, sizeof *buffer);
    bool written = true;
    for (uint64_t first = 0, count; written && first < frames; first += count) {
        count = MIN(SAMPLES_AT_A_TIME / channels, frames - first);
        for (uint64_t channel = 0; channel < channels; channel++) {
            for (uint64_t i = 0; i < count; i++) {
                double sample = creal(result_element(result, channel * frames + first + i));
                buffer[i * channels + channel] = (float)sample;
                if (fabs(sample) > *peak && isfinite(sample))
                    *peak = fabs(sample);
            }
        }
        written = sf_writef_float(sound, buffer, (sf_count_t)count) == (sf_count_t)count;
    }
    free(buffer);
    return written;
}

/* As 32-bit floats, which hold samples beyond full scale. */
bool write_wav(const struct result *result, struct output *output, struct error *error)
{
    bool is_long = array_count(&result->array) * sizeof(float) > LARGEST_PLAIN_WAV;
    SF_INFO info = {.samplerate = (int)result->array.rate,
                    .channels = (int)result_rows(result),
                    .format = (is_long ? SF_FORMAT_RF64 : SF_FORMAT_WAV) | SF_FORMAT_FLOAT};
    SNDFILE *sound = sf_open_fd(output->descriptor, SFM_WRITE, &info, false);
    double peak = 0;
    bool written =
        (sound && write_samples(result, sound, &peak)) ||
        FAIL(error, ERROR_FAILED, "cannot write %s: %s", output->label, sf_strerror(sound));
    if (sound && sf_close(sound) != 0 && written)
        return FAIL(error, ERROR_FAILED, "cannot finish %s", output->label);
    if (written && peak > FLT_MAX)
        return FAIL(error, ERROR_FAILED, "a sample of %g is too large for a WAV", peak);
    if (written && peak > 1 + 1e-6) /* less is the rounding of a full-scale input */
        say("%s peaks at %.3g times full scale; the file holds that, but a player will clip it",
            output->label, peak);
    return written;
}
