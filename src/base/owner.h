/* Under sudo, what we make in a user's home must stay the user's. */
#ifndef GT_BASE_OWNER_H
#define GT_BASE_OWNER_H

/* If we are root, gives what is root's to the owner of the folder that it is in. */
void gt_hand_over(const char *path);
/* Makes the folder and its parents for one user alone, and hands over those that are new. */
int gt_folder_make_private(const char *path);

#endif
