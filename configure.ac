AC_INIT([gpud], [0.6.2])
AC_CONFIG_SRCDIR([daemon/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if __GNUC__ < 16 && __clang_major__ < 22
#error
#endif
]])], [], [AC_MSG_ERROR([$CC is too old: gpud needs GCC 16 or Clang 22. Name one with CC=])])
AM_PROG_AR
AC_PROG_RANLIB

PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([SYSTEM], [libuv >= 1.40 sqlite3 >= 3.37 libxxhash >= 0.8 inih])
AC_CHECK_LIB([xxhash], [XXH3_64bits_update_dispatch], [AC_CHECK_HEADERS([xxh_x86dispatch.h])])
PKG_CHECK_MODULES([COMPUTE], [OpenCL gmp libxxhash >= 0.8])
PKG_CHECK_MODULES([FORMAT], [sndfile libpng >= 1.6 zlib])
AC_CHECK_LIB([csv], [csv_parse], [FORMAT_LIBS="$FORMAT_LIBS -lcsv"],
    [AC_MSG_ERROR([libcsv is missing])])
AC_CHECK_LIB([bz2], [BZ2_bzread], [FORMAT_LIBS="$FORMAT_LIBS -lbz2"],
    [AC_MSG_ERROR([libbz2 is missing])])
AC_CHECK_LIB([nifti2], [swap_nifti_header], [FORMAT_LIBS="$FORMAT_LIBS -lnifti2"],
    [AC_MSG_ERROR([libnifti2 is missing])])
AC_ARG_VAR([NIFTI_HEADERS], [the folder of libnifti2's headers @<:@/usr/include/nifti@:>@])
FORMAT_CFLAGS="$FORMAT_CFLAGS -isystem ${NIFTI_HEADERS:-/usr/include/nifti}"
PKG_CHECK_MODULES([TEST], [cmocka mpfr], [],
    [AC_MSG_WARN([make check needs cmocka and MPFR])])

AC_ARG_WITH([libsystemd],
    [AS_HELP_STRING([--without-libsystemd], [do without socket activation and the system units])])
AS_IF([test "$with_libsystemd" != no],
    [PKG_CHECK_MODULES([SYSTEMD], [libsystemd], [AC_DEFINE([HAVE_LIBSYSTEMD])],
        [AS_IF([test "$with_libsystemd" = yes], [AC_MSG_ERROR([libsystemd is missing])])])])
AM_CONDITIONAL([HAVE_LIBSYSTEMD], [test -n "$SYSTEMD_LIBS"])

AC_ARG_ENABLE([tmpfiles], [AS_HELP_STRING([--enable-tmpfiles],
    [have /run/gpud made at each boot, which turns gpuctl away from private daemons])])
AM_CONDITIONAL([WITH_RUN_FOLDER], [test "$enable_tmpfiles" = yes])

AC_ARG_VAR([PYTHON], [a Python that has pytest, for make check])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
    [AC_SUBST([SANITIZERS], ["-fsanitize=address,undefined -fno-sanitize-recover=all"])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
