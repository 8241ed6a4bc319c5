/* A program with host threads calls a layer from several at once. */
#pragma once

#include <pthread.h>

static inline pthread_mutex_t *lock_take(pthread_mutex_t *lock) {
    pthread_mutex_lock(lock);
    return lock;
}

static inline void lock_drop(pthread_mutex_t *const *held) {
    pthread_mutex_unlock(*held);
}

#define HOLD_TO_END_OF_BLOCK(lock)                                                                 \
    __attribute__((cleanup(lock_drop), unused)) pthread_mutex_t *held = lock_take(&(lock))
