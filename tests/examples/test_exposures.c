/* The FITS files that varconv reads and writes. */
#include "shell.h"

#include <fitsio.h>
#include <math.h>

static fitsfile *file;
static int status;

static void create(const char *name)
{
    status = 0;
    assert_int_equal(fits_create_file(&file, name, &status), 0);
}

static void add_image(int bitpix, const char *exttype, int width, int height, const double *values)
{
    fits_create_img(file, bitpix, width ? 2 : 0, (long[]){width, height}, &status);
    if (exttype)
        fits_write_key_str(file, "EXTTYPE", exttype, NULL, &status);
    fits_write_key_lng(file, "MP_CROSSTALK", bitpix, NULL, &status);
    if (width)
        fits_write_img(file, TDOUBLE, 1, width * height, (double *)values, &status);
    fits_write_chksum(file, &status);
}

static void done(void)
{
    assert_int_equal(fits_close_file(file, &status), 0);
}

/* One basis of three taps, whose weight is `constant` + x. */
static void make_kernel(const char *name, const double taps[3], double constant)
{
    create(name);
    add_image(DOUBLE_IMG, NULL, 3, 1, taps);
    add_image(DOUBLE_IMG, NULL, 2, 1, (double[]){constant, 1});
    done();
}

/* An HDU of out.fits has four values, and the header that an HDU of `old_bitpix` had. */
static void expect_plane(const char *hdu, int bitpix, int old_bitpix, const double want[4])
{
    double got[4] = {0};
    long old = 0;
    int type = 0, data_sum = 0, header_sum = 0;
    fits_open_file(&file, hdu, READONLY, &status);
    fits_get_img_equivtype(file, &type, &status);
    fits_read_img(file, TDOUBLE, 1, 4, NULL, got, NULL, &status);
    fits_read_key_lng(file, "MP_CROSSTALK", &old, NULL, &status);
    fits_verify_chksum(file, &data_sum, &header_sum, &status);
    done();
    assert_int_equal(type, bitpix);
    assert_int_equal(old, old_bitpix);
    assert_true(data_sum >= 0 && header_sum >= 0);
    for (int i = 0; i < 4; i++)
        assert_true(isnan(want[i]) ? isnan(got[i]) : got[i] == want[i] || fabs(got[i] - want[i]) < 1e-4);
}

static const double image[] = {8, 16, 32, 64}, smooth[] = {14, 28, 56, 64}, forward[] = {0, 1, 3};

static void planes_are_found_by_type_and_keep_their_headers(void **state)
{
    (void)state;
    make_kernel("kernel.fits", forward, 1);
    create("in.fits");
    add_image(BYTE_IMG, NULL, 0, 0, NULL);
    add_image(FLOAT_IMG, "VARIANCE", 4, 1, (double[]){16, 0, 32, INFINITY});
    add_image(ULONG_IMG, "MASK", 4, 1, (double[]){1, 0x80000000, 0, 4});
    add_image(DOUBLE_IMG, "IMAGE", 4, 1, image);
    done();
    sh("mv in.fits 'in[1].fits'; varconv 'in[1].fits' --kernel kernel.fits -o out.fits");
    expect_plane("out.fits[1]", FLOAT_IMG, DOUBLE_IMG, smooth);
    expect_plane("out.fits[2]", ULONG_IMG, ULONG_IMG, (double[]){0x80000001, 0x80000000, 4, 4});
    expect_plane("out.fits[3]", FLOAT_IMG, FLOAT_IMG, (double[]){1, 18, INFINITY, INFINITY});

    /* Cut in the first header, in a plane's, and in the last data. */
    sh("mv out.fits whole.fits");
    expect("head -c 1000 whole.fits > cut.fits; varconv cut.fits -o out.fits", 1, "ends early");
    expect("head -c 9000 whole.fits > cut.fits; varconv cut.fits -o out.fits", 1, "ends early");
    expect("head -c 17288 whole.fits > cut.fits; varconv cut.fits -o out.fits", 1, "ends early");
    expect("head -c 14400 whole.fits | gzip | head -c -8 > cut.fits.gz; varconv cut.fits.gz -o out.fits", 1,
           "ends early");
    /* gzread misses a cut that falls at the end of a buffer. */
    expect("head -c 16384 whole.fits | gzip | head -c -8 > cut.fits.gz; varconv cut.fits.gz -o out.fits", 1,
           "is damaged");
    sh("test ! -e out.fits; gzip whole.fits; varconv whole.fits.gz --kernel kernel.fits -o out.fits");
}

static void compressed_planes_are_found_in_order(void **state)
{
    (void)state;
    make_kernel("kernel.fits", forward, 1);
    create("plain.fits");
    add_image(SHORT_IMG, NULL, 4, 1, image);
    add_image(USHORT_IMG, NULL, 4, 1, (double[]){0, 0x8000, 1, 0});
    add_image(LONG_IMG, NULL, 4, 1, (double[]){16, 16, 16, 16});
    fitsfile *plain = file;
    create("out.fits[compress GZIP]");
    for (int hdu = 1; hdu <= 3; hdu++) {
        fits_movabs_hdu(plain, hdu, NULL, &status);
        fits_img_compress(plain, file, &status);
    }
    fits_close_file(plain, &status);
    done();
    expect("varconv out.fits --kernel kernel.fits -o out.fits", 0,
           "extension 3 of out.fits is taken as the VARIANCE");
    expect_plane("out.fits[1]", FLOAT_IMG, SHORT_IMG, smooth);
    expect_plane("out.fits[2]", USHORT_IMG, USHORT_IMG, (double[]){0x8000, 0x8001, 1, 0});
    expect_plane("out.fits[3]", FLOAT_IMG, LONG_IMG, (double[]){10, 10, 10, 10});
}

static void a_plain_image_and_kernels_that_sum_to_zero(void **state)
{
    (void)state;
    create("in.fits");
    add_image(USHORT_IMG, NULL, 4, 1, image);
    done();
    make_kernel("partly.fits", forward, -2);
    make_kernel("wholly.fits", (double[]){0.1, 0.2, -0.3}, 1);
    expect("varconv in.fits --kernel partly.fits -o out.fits", 0, "sums to zero at 1 pixels");
    expect("varconv in.fits --kernel wholly.fits -o out.fits", 1, "cannot be normalised");
    expect_plane("out.fits[1]", FLOAT_IMG, USHORT_IMG, (double[]){14, 28, NAN, 64});
}

static void unfit_files_are_refused(void **state)
{
    (void)state;
    create("floats.fits");
    add_image(FLOAT_IMG, NULL, 2, 2, image);
    add_image(FLOAT_IMG, NULL, 2, 2, image);
    done();
    create("sizes.fits");
    add_image(FLOAT_IMG, NULL, 2, 2, image);
    add_image(SHORT_IMG, NULL, 4, 1, image);
    done();
    make_kernel("nan.fits", forward, NAN);
    expect("varconv floats.fits -o out.fits", 1, "its mask, extension 1, must hold integers");
    expect("varconv sizes.fits -o out.fits", 1, "its MASK is 4 x 1");
    expect("varconv sizes.fits --kernel floats.fits -o out.fits", 1, "a row for each of the 1 bases");
    expect("varconv sizes.fits --kernel nan.fits -o out.fits", 1, "NaN");
    expect("varconv \"$COINS\" -o out.fits", 1, "cannot read");
    expect("varconv absent.fits -o out.fits", 1, "absent.fits: No such file");
    expect("varconv sizes.fits -o out.png", 2, "must end in .fits");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tool_test(planes_are_found_by_type_and_keep_their_headers),
        tool_test(compressed_planes_are_found_in_order),
        tool_test(a_plain_image_and_kernels_that_sum_to_zero),
        tool_test(unfit_files_are_refused),
    };
    return RUN_TESTS(tests);
}
