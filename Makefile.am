AM_CPPFLAGS = -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 --embed-dir=$(srcdir) \
    $(JANSSON_CFLAGS) $(SYSTEM_CFLAGS) $(SYSTEMD_CFLAGS) $(COMPUTE_CFLAGS) $(FORMAT_CFLAGS) \
    $(TEST_CFLAGS)
AM_CFLAGS = -std=gnu23 -pthread $(SANITIZERS) $(WERROR) -Wall -Wextra -Wconversion -Wshadow \
    -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wvla -Wundef \
    -Wno-missing-field-initializers
ARFLAGS = cr

bin_PROGRAMS = daemon/gpud client/gpuctl
noinst_PROGRAMS = bench/kernel_times
noinst_LIBRARIES = libcommon.a libcompute.a libdaemon.a libclient.a
dist_man_MANS = man/gpuctl.1 man/gpud.conf.5 man/gpud.8
dist_doc_DATA = README.md CHANGELOG.md \
    docs/administration.md docs/architecture.md docs/arrays.md docs/benchmarks.md docs/files.md \
    docs/map.md docs/pi.md docs/protocol.md docs/recovery.md docs/sharing.md docs/slurm.md \
    docs/testing.md docs/volumes.md
picturesdir = $(docdir)/pictures
dist_pictures_DATA = docs/pictures/cut.png docs/pictures/gyroid.png docs/pictures/life.png \
    docs/pictures/orbital.png docs/pictures/p.png docs/pictures/pi.svg docs/pictures/spectrum.png

libcommon_a_SOURCES = \
    common/array.c common/array.h common/clock.c common/clock.h common/colormap.c \
    common/colormap.h common/error.c common/error.h common/files.c common/files.h \
    common/job_lock.c common/job_lock.h common/json.h common/memory.c common/memory.h \
    common/parallel.c common/parallel.h common/placement.c common/placement.h common/relay.c \
    common/relay.h common/solo.h common/text.c common/text.h common/units.c common/units.h \
    common/unix_socket.c common/unix_socket.h common/vector.h

libcompute_a_SOURCES = \
    daemon/compute/arrays/blocks.c daemon/compute/arrays/blocks.h \
    daemon/compute/arrays/convolution.c daemon/compute/arrays/convolution.h \
    daemon/compute/arrays/direct.c daemon/compute/arrays/direct.h daemon/compute/arrays/divisor.c \
    daemon/compute/arrays/divisor.h daemon/compute/arrays/engine.c daemon/compute/arrays/engine.h \
    daemon/compute/arrays/exact.c daemon/compute/arrays/exact.h daemon/compute/arrays/fft.c \
    daemon/compute/arrays/fft.h daemon/compute/arrays/fft_plan.c daemon/compute/arrays/fft_plan.h \
    daemon/compute/arrays/floating.c daemon/compute/arrays/floating.h \
    daemon/compute/arrays/geometry.c daemon/compute/arrays/geometry.h \
    daemon/compute/arrays/overlap_save.c daemon/compute/arrays/overlap_save.h \
    daemon/compute/arrays/survey.c daemon/compute/arrays/survey.h \
    daemon/compute/arrays/transform.c daemon/compute/arrays/transform.h \
    daemon/compute/arrays/view.c daemon/compute/arrays/view.h daemon/compute/bellard.c \
    daemon/compute/bellard.h daemon/compute/bignum.c daemon/compute/bignum.h \
    daemon/compute/digits.c daemon/compute/digits.h daemon/compute/expressions/formula.c \
    daemon/compute/expressions/formula.h daemon/compute/expressions/function.c \
    daemon/compute/expressions/function.h daemon/compute/expressions/map.c \
    daemon/compute/expressions/map.h daemon/compute/expressions/operation.c \
    daemon/compute/expressions/operation.h daemon/compute/expressions/parser.c \
    daemon/compute/expressions/parser.h daemon/compute/expressions/range.c \
    daemon/compute/expressions/range.h daemon/compute/expressions/scanner.c \
    daemon/compute/expressions/scanner.h daemon/compute/expressions/source.c \
    daemon/compute/expressions/source.h daemon/compute/expressions/tree.c \
    daemon/compute/expressions/tree.h daemon/compute/expressions/typing.c \
    daemon/compute/expressions/typing.h daemon/compute/fingerprint.c daemon/compute/fingerprint.h \
    daemon/compute/fixed.c daemon/compute/fixed.h daemon/compute/gauss_legendre.c \
    daemon/compute/gauss_legendre.h daemon/compute/modular.c daemon/compute/modular.h \
    daemon/compute/ntt.c daemon/compute/ntt.h daemon/compute/pi.c daemon/compute/pi.h \
    daemon/compute/pi_check.c daemon/compute/pi_check.h daemon/compute/radix.c \
    daemon/compute/radix.h daemon/compute/roots.c daemon/compute/roots.h daemon/compute/shape.c \
    daemon/compute/shape.h daemon/compute/total.c daemon/compute/total.h \
    daemon/compute/volumes/camera.c daemon/compute/volumes/camera.h \
    daemon/compute/volumes/cube_cases.c daemon/compute/volumes/cube_cases.h \
    daemon/compute/volumes/levels.c daemon/compute/volumes/levels.h daemon/compute/volumes/mesh.c \
    daemon/compute/volumes/mesh.h daemon/compute/volumes/render.c daemon/compute/volumes/render.h \
    daemon/compute/volumes/transfer.c daemon/compute/volumes/transfer.h \
    daemon/compute/volumes/volume.c daemon/compute/volumes/volume.h daemon/device/conveyor.c \
    daemon/device/conveyor.h daemon/device/device.c daemon/device/device.h \
    daemon/device/discovery.c daemon/device/discovery.h daemon/device/program.c \
    daemon/device/program.h daemon/device/program_cache.c daemon/device/program_cache.h \
    daemon/device/script.c daemon/device/script.h
nodist_libcompute_a_SOURCES = embedded.c
COMPUTE = libcompute.a libcommon.a $(COMPUTE_LIBS) $(JANSSON_LIBS) -lm

libdaemon_a_SOURCES = \
    daemon/base/blob.c daemon/base/blob.h daemon/base/channel.c daemon/base/channel.h \
    daemon/base/embedded.h daemon/base/log.c daemon/base/log.h daemon/base/params.c \
    daemon/base/params.h daemon/base/systemd.c daemon/base/systemd.h daemon/configuration.c \
    daemon/configuration.h daemon/jobs/array_job.c daemon/jobs/array_job.h \
    daemon/jobs/convolution.c daemon/jobs/kind.c daemon/jobs/kind.h daemon/jobs/map.c \
    daemon/jobs/mesh.c daemon/jobs/pi.c daemon/jobs/render.c daemon/jobs/transform.c \
    daemon/jobs/volume_job.c daemon/jobs/volume_job.h daemon/options.c daemon/options.h \
    daemon/queue/account.c daemon/queue/account.h daemon/queue/briefing.c daemon/queue/briefing.h \
    daemon/queue/device_flags.c daemon/queue/device_flags.h daemon/queue/job.c daemon/queue/job.h \
    daemon/queue/ledger.c daemon/queue/ledger.h daemon/queue/line.c daemon/queue/line.h \
    daemon/queue/outcome.c daemon/queue/outcome.h daemon/queue/policy.c daemon/queue/policy.h \
    daemon/queue/prerequisites.c daemon/queue/prerequisites.h daemon/queue/queue.c \
    daemon/queue/queue.h daemon/queue/roster.c daemon/queue/roster.h daemon/queue/saving.c \
    daemon/queue/saving.h daemon/queue/scheduler.c daemon/queue/scheduler.h daemon/queue/station.c \
    daemon/queue/station.h daemon/queue/supervisor.c daemon/queue/supervisor.h \
    daemon/server/administer.c daemon/server/admission.c daemon/server/admission.h \
    daemon/server/connection.c daemon/server/connection.h daemon/server/control.c \
    daemon/server/inputs.c daemon/server/inputs.h daemon/server/inspect.c daemon/server/job_form.c \
    daemon/server/job_form.h daemon/server/job_object.c daemon/server/job_object.h \
    daemon/server/key.c daemon/server/key.h daemon/server/limits.c daemon/server/limits.h \
    daemon/server/list.c daemon/server/methods.h daemon/server/metrics.c daemon/server/page.c \
    daemon/server/page.h daemon/server/removal.c daemon/server/removal.h daemon/server/request.c \
    daemon/server/request.h daemon/server/result.c daemon/server/rm.c daemon/server/rpc.c \
    daemon/server/rpc.h daemon/server/server.c daemon/server/server.h daemon/server/submit.c \
    daemon/server/upload.c daemon/server/upload.h daemon/server/vetting.c daemon/server/vetting.h \
    daemon/store/bulk.c daemon/store/bulk.h daemon/store/checkpoint.c daemon/store/checkpoint.h \
    daemon/store/database.c daemon/store/database.h daemon/store/fence.c daemon/store/fence.h \
    daemon/store/records.c daemon/store/records.h daemon/store/spool.c daemon/store/spool.h \
    daemon/store/state_folder.c daemon/store/state_folder.h daemon/store/store.c \
    daemon/store/store.h daemon/worker/attempt.c daemon/worker/attempt.h daemon/worker/delivery.c \
    daemon/worker/delivery.h daemon/worker/intake.c daemon/worker/intake.h daemon/worker/mailbox.c \
    daemon/worker/mailbox.h daemon/worker/messages.h daemon/worker/snapshot.c \
    daemon/worker/snapshot.h daemon/worker/worker.c daemon/worker/worker.h \
    daemon/worker/workshop.h
DAEMON = libdaemon.a $(COMPUTE) $(SYSTEM_LIBS) $(SYSTEMD_LIBS)

daemon_gpud_SOURCES = daemon/main.c
daemon_gpud_LDADD = $(DAEMON)

libclient_a_SOURCES = \
    client/commands/bench.c client/commands/change.c client/commands/commands.c \
    client/commands/commands.h client/commands/devices.c client/commands/list.c \
    client/commands/log.c client/commands/metrics.c client/commands/result.c client/commands/rm.c \
    client/commands/run.c client/commands/run_solo.c client/commands/shutdown.c \
    client/commands/slurm.c client/commands/stats.c client/commands/status.c \
    client/commands/submit.c client/commands/submit_from.c client/commands/wait.c client/console.c \
    client/console.h client/download.c client/download.h client/fetch.c client/fetch.h \
    client/follow.c client/follow.h client/formats/audio.c client/formats/elements.c \
    client/formats/elements.h client/formats/formats.c client/formats/formats.h \
    client/formats/gnuplot.c client/formats/gnuplot.h client/formats/input.c \
    client/formats/input.h client/formats/nifti.c client/formats/npy.c client/formats/nrrd/data.c \
    client/formats/nrrd/header.c client/formats/nrrd/header.h client/formats/nrrd/space.c \
    client/formats/nrrd/space.h client/formats/packing.c client/formats/packing.h \
    client/formats/picture.c client/formats/picture.h client/formats/plot.c client/formats/plot.h \
    client/formats/pieces.c client/formats/pieces.h client/formats/png_reader.c \
    client/formats/raw.c client/formats/result.c client/formats/result.h client/formats/shade.c \
    client/formats/shade.h client/formats/stl.c client/formats/table/cell.c \
    client/formats/table/cell.h client/formats/table/columns.c client/formats/table/columns.h \
    client/formats/table/layout.c client/formats/table/layout.h client/formats/table/part.c \
    client/formats/table/part.h client/formats/table/preamble.c client/formats/table/preamble.h \
    client/formats/table/reader.c client/formats/table/rows.c client/formats/table/rows.h \
    client/formats/table/sample.c client/formats/table/sample.h client/formats/table/writer.c \
    client/formats/voxels.c client/formats/voxels.h client/frames.c client/frames.h \
    client/interrupt.c client/interrupt.h client/invocation.c client/invocation.h \
    client/job_file.c client/job_file.h client/job_options.c client/job_options.h \
    client/job_order.c client/job_order.h client/job_text.c client/job_text.h client/link.c \
    client/link.h client/output.c client/output.h client/payload.c client/payload.h \
    client/private_daemon.c client/private_daemon.h client/slurm/claims.c client/slurm/claims.h \
    client/slurm/cluster.c client/slurm/cluster.h client/slurm/plan.c client/slurm/plan.h \
    client/slurm/quoting.c client/slurm/quoting.h client/slurm/register.c client/slurm/register.h \
    client/slurm/sbatch_words.c client/slurm/sbatch_words.h client/slurm/script.c \
    client/slurm/script.h client/slurm/waiting.c client/slurm/waiting.h client/solo/daemon.c \
    client/solo/daemon.h client/solo/digest.c client/solo/digest.h client/solo/folder.c \
    client/solo/folder.h client/solo/job.c client/solo/job.h client/solo/notes.c \
    client/solo/notes.h client/solo/patience.c client/solo/patience.h client/times.c \
    client/times.h client/tool.c client/tool.h
CLIENT = libclient.a libcommon.a $(JANSSON_LIBS) $(FORMAT_LIBS) -lm

client_gpuctl_SOURCES = client/main.c
client_gpuctl_LDADD = $(CLIENT)

bench_kernel_times_LDADD = $(DAEMON)
bench_kernel_times_LDFLAGS = \
    -Wl,--wrap=clCreateCommandQueue,--wrap=clEnqueueNDRangeKernel,--wrap=shape_for

KERNELS = \
    kernels/arguments.h kernels/array_arguments.h kernels/band.cl kernels/bellard.cl \
    kernels/butterfly.cl kernels/carry.cl kernels/chirp.cl kernels/columns.cl kernels/combine.cl \
    kernels/complex.cl kernels/dft.cl kernels/direct.cl kernels/divisor.cl kernels/dtype.h \
    kernels/elements.cl kernels/fft.cl kernels/fingerprint.cl kernels/fold.cl kernels/gather.cl \
    kernels/in_doubles.cl kernels/in_floats.cl kernels/integers.cl kernels/join.cl \
    kernels/lanes.cl kernels/limbs.cl kernels/map.cl kernels/map_access.cl kernels/map_arguments.h \
    kernels/map_floats.cl kernels/map_integers.cl kernels/map_runs.cl kernels/map_total.cl \
    kernels/mesh.cl kernels/overlap.cl kernels/ray.cl kernels/reach.cl kernels/render.cl \
    kernels/residues.cl kernels/rows.cl kernels/schoolbook.cl kernels/survey.cl \
    kernels/text.cl kernels/tiling.cl kernels/total.cl kernels/volume.cl \
    kernels/volume_arguments.h
QUEUE_SCHEMA = sql/queue/0001_jobs.sql sql/queue/0002_arrays.sql sql/queue/0003_users.sql \
    sql/queue/0004_grids.sql sql/queue/0005_stripes.sql
CHECKPOINT_SCHEMA = sql/checkpoint/0001_chunks.sql

embedded.c: scripts/embed Makefile
	$(AM_V_GEN)(cd $(srcdir) && scripts/embed embedded_kernels $(KERNELS) && \
	    scripts/embed embedded_queue_schema $(QUEUE_SCHEMA) && \
	    scripts/embed embedded_checkpoint_schema $(CHECKPOINT_SCHEMA)) >$@.part && mv $@.part $@

completiondir = $(datadir)/bash-completion/completions
userunitdir = $(prefix)/lib/systemd/user
unitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d
tmpfilesdir = $(prefix)/lib/tmpfiles.d

userunit_DATA = systemd/user/gpud.service
if HAVE_LIBSYSTEMD
unit_DATA = systemd/gpud.service systemd/gpud.socket
sysusers_DATA = systemd/sysusers/gpud.conf
endif
if WITH_RUN_FOLDER
tmpfiles_DATA = systemd/tmpfiles/gpud.conf
endif

UNITS = systemd/gpud.service systemd/user/gpud.service
$(UNITS): $(UNITS:=.in) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    sed 's|@bindir[@]|$(bindir)|; s|@sysconfdir[@]|$(sysconfdir)|' $(srcdir)/$@.in >$@

# An administrator's own configuration is neither replaced nor removed.
CONFIGURATION = $(DESTDIR)$(sysconfdir)/gpud.conf
install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(sysconfdir)" "$(DESTDIR)$(completiondir)"
	test -e "$(CONFIGURATION)" || $(INSTALL_DATA) $(srcdir)/systemd/gpud.conf "$(CONFIGURATION)"
	$(INSTALL_DATA) $(srcdir)/client/completion.bash "$(DESTDIR)$(completiondir)/gpuctl"

uninstall-local:
	! cmp -s $(srcdir)/systemd/gpud.conf "$(CONFIGURATION)" || rm "$(CONFIGURATION)"
	rm -f "$(DESTDIR)$(completiondir)/gpuctl"

CLEANFILES = embedded.c $(UNITS)
EXTRA_DIST = $(KERNELS) $(QUEUE_SCHEMA) $(CHECKPOINT_SCHEMA) $(UNITS:=.in) systemd/gpud.conf \
    systemd/gpud.socket systemd/sysusers/gpud.conf systemd/tmpfiles/gpud.conf \
    client/completion.bash debian/changelog debian/control debian/copyright debian/postrm \
    debian/rules debian/source/format scripts/embed scripts/fuzz scripts/install-packages \
    scripts/lint scripts/package scripts/setup scripts/start scripts/test bench/array_kernels.py \
    bench/formats.py bench/grids.py bench/inputs.py bench/interfaces.py bench/jobs.py \
    bench/peer.py bench/pi.py bench/pi_limits.py bench/plot_pi.py \
    bench/queue_rates.py bench/ranking.py bench/recovery.py bench/rig.py \
    bench/round_trip.py bench/rows.py bench/sharing.py .clang-format .clang-tidy pyproject.toml

include tests/tests.am
