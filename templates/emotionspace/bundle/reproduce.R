{% autoescape off %}# Fits this study's factors again from its raw ratings, and compares them with AffectMap's.
# Needs the packages psych and GPArotation. Run it with Rscript, or source it from the folder that holds data/.{% if space.study.simulated %}
# These ratings are SIMULATED.{% endif %}
suppressMessages(library(psych))

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
root <- if (length(script)) file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "..") else "."
read <- function(path) {
  read.csv(file.path(root, path), colClasses = "character", na.strings = character(), check.names = FALSE, encoding = "UTF-8")
}

# The unit of analysis is the image: one plain mean for each image and scale, from the ratings that count.
ratings <- read("{{ ratings_file }}")
ratings <- ratings[ratings$counts == "true" & ratings$scale_number %in% c({{ scale_numbers|join:", " }}), ]
ratings <- ratings[ratings$rating != "", ]
means <- tapply(as.numeric(ratings$rating), list(ratings$image, as.integer(ratings$scale_number)), mean)
colnames(means) <- ratings$scale[match(colnames(means), ratings$scale_number)]
r <- cor(means, use = "pairwise")
{% if is_smoothed %}
# The gaps make the correlations contradict each other, so negative eigenvalues are raised to zero.
parts <- eigen(r, symmetric = TRUE)
r[] <- cov2cor(parts$vectors %*% (pmax(parts$values, 0) * t(parts$vectors)))
{% endif %}{% if solution.kmo is not None %}
print(KMO(r))
str(cortest.bartlett(r, n = min(crossprod(!is.na(means)))))
{% endif %}{% if is_factored %}
{% if solution.method != "pca" %}fit <- fa(r, nfactors = {{ solution.factors }}, fm = "{{ solution.method }}", rotate = "{{ solution.rotation }}", n.obs = nrow(means))
{% elif solution.rotation == "promax" %}# principal() means something else by promax than fa() does; this is fa()'s, with Kaiser normalisation.
fit <- kaiser(principal(r, nfactors = {{ solution.factors }}, rotate = "none"), rotate = "Promax")
{% else %}fit <- principal(r, nfactors = {{ solution.factors }}, rotate = "{{ solution.rotation }}")
{% endif %}loadings <- unclass(fit$loadings)
phi <- if (is.null(fit$Phi)) diag(ncol(loadings)) else fit$Phi

# Factors come largest first, each with a positive sum of loadings. A -1 turns one round, to keep the direction that
# it had in an earlier fit of this study.
turned <- c({{ turned|join:", " }})
largest <- order(diag(phi %*% crossprod(loadings)), decreasing = TRUE)
signs <- ifelse(colSums(loadings)[largest] < 0, -1, 1) * turned
loadings <- sweep(loadings[, largest, drop = FALSE], 2, signs, "*")
phi <- phi[largest, largest, drop = FALSE] * outer(signs, signs)
{% else %}
# With three scales or fewer there is nothing to reduce: the scales are the axes.
loadings <- diag(ncol(r))
rownames(loadings) <- colnames(r)
phi <- r
{% endif %}colnames(loadings) <- paste0("F", seq_len(ncol(loadings)))
dimnames(phi) <- list(colnames(loadings), colnames(loadings))

cat("\nLoadings\n")
print(round(loadings, 4))
cat("\nFactor correlations\n")
print(round(phi, 4))
write.csv(data.frame(scale = rownames(loadings), loadings), file.path(root, "analysis", "loadings.csv"), row.names = FALSE)

ours <- read("results/tables/loadings.csv")[colnames(loadings)]
difference <- max(abs(loadings - sapply(ours, as.numeric)))
cat(sprintf("\nThe largest difference from AffectMap's loadings is %.6f.\n", difference))
{% endautoescape %}
