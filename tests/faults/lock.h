/* A program with host threads calls a layer from several at once. */
#pragma once

#include <pthread.h>

typedef pthread_mutex_t *HeldLock;

static inline HeldLock lock_take(pthread_mutex_t *lock) {
    pthread_mutex_lock(lock);
    return lock;
}

static inline void lock_drop(const HeldLock *held) {
    pthread_mutex_unlock(*held);
}

#define HOLD_TO_END_OF_BLOCK(lock)                                                                 \
    __attribute__((cleanup(lock_drop), unused)) HeldLock held = lock_take(&(lock))
