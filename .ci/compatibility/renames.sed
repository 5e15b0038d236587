# The renames that CHANGELOG.md asks of users. They are made in the released tests, which then show that the step works.
s/\bblockingUninterruptibly\b/blocking/g
