"""Shifts the wall clock of the programs that preload a small library. File times stay as they are."""

import subprocess

SOURCE = """
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    long failed = syscall(SYS_clock_gettime, clock, now);
    int is_wall = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
    if (is_wall && !failed) now->tv_sec += OFFSET;
    return failed;
}

int gettimeofday(struct timeval *now, void *zone) {
    long failed = syscall(SYS_gettimeofday, now, zone);
    if (!failed) now->tv_sec += OFFSET;
    return failed;
}

/* The kernel would hold a shifted deadline against the true time, and a waiting thread would spin or hang. */
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *until) {
    int is_wall = until->tv_sec > 1000000000;
    struct timespec deadline = {until->tv_sec - (is_wall ? OFFSET : 0), until->tv_nsec};
    return pthread_cond_clockwait(condition, lock, is_wall ? CLOCK_REALTIME : CLOCK_MONOTONIC, &deadline);
}
"""


def shifted_by(seconds, folder):
    """The variables that put a program's clock off by so many seconds. Linux only."""
    library = folder / f"clock{seconds}.so"
    build = ["cc", "-shared", "-fPIC", f"-DOFFSET=({seconds})", "-o", library, "-x", "c", "-"]
    subprocess.run(build, input=SOURCE.encode(), check=True)
    return {"LD_PRELOAD": str(library)}
