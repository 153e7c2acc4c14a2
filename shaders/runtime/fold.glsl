fold = fold_combine(fold, fr_cast(fold, fold_next));
