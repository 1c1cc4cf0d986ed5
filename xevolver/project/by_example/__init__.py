"""The files of rules by example: rule files, modules, drafts and the XML of `xevparse`."""
