# Writes each table in a folder again, in each of R's ways. NAME.cells has a line for each cell, in hexadecimal.
decode <- function(hex) {
  text <- rawToChar(as.raw(strtoi(regmatches(hex, gregexpr("..", hex))[[1]], 16L)))
  Encoding(text) <- "UTF-8"
  text
}
for (path in list.files(commandArgs(TRUE)[1], "\\.cells$", full.names = TRUE)) {
  lines <- readLines(path)
  cells <- matrix(vapply(lines[-1], decode, "", USE.NAMES = FALSE), ncol = as.integer(lines[1]), byrow = TRUE)
  table <- as.data.frame(matrix(suppressWarnings(as.numeric(cells[-1, -1])), ncol = ncol(cells) - 1))
  names(table) <- cells[1, -1]
  rownames(table) <- cells[-1, 1]
  for (quote in c(TRUE, FALSE)) {
    for (writer in c("write.table", "write.csv", "write.csv2")) {
      get(writer)(table, paste(path, writer, quote, sep = "-"), quote = quote)
    }
    write.table(table, paste(path, "tabs", quote, sep = "-"), quote = quote, sep = "\t")
  }
}
