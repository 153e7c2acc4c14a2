// Folds a short axis in runs. Each value is marked as given, as a sweep's variable is, so that the arithmetic is the
// same as a sweep's.
fold = fr_given(fold_identity());
for (int fr_first = 0; fr_first < SIZE; fr_first += RUN) {
    fold_t fr_run = fr_given(fold_identity());
    for (int fr_i = fr_first; fr_i < min(fr_first + RUN, SIZE); fr_i++) {
#if FACTOR
        fold_t fr_next = fr_given(fr_run + fold_from(AT) * fold_factor(AT));
#else
        fold_t fr_next = fr_given(fold_combine(fr_run, fr_cast(fold, fold_from(AT))));
#endif
        fr_run = WANTED ? fr_next : fr_run;
    }
    fold = fr_first == 0 ? fr_run : fr_given(fold_combine(fold, fr_run));
}
