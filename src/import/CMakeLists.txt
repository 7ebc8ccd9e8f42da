gt_link_static(gt json-c)
gt_write_folder_table(importers GT_IMPORTER formats)
