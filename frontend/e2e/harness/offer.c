// Stands for another desktop program: puts a picture on the clipboard, and lets its file be dragged out of a window.
#include <gtk/gtk.h>

static void give_path(GtkWidget *widget, GdkDragContext *drag, GtkSelectionData *data, guint info, guint time, gpointer path) {
	gchar *uris[] = {g_filename_to_uri(path, NULL, NULL), NULL};
	gtk_selection_data_set_uris(data, uris);
}

int main(int argc, char **argv) {
	gtk_init(&argc, &argv);
	gtk_clipboard_set_image(gtk_clipboard_get(GDK_SELECTION_CLIPBOARD), gdk_pixbuf_new_from_file(argv[1], NULL));

	GtkWidget *handle = gtk_button_new_with_label("Drag");
	gtk_drag_source_set(handle, GDK_BUTTON1_MASK, NULL, 0, GDK_ACTION_COPY);
	gtk_drag_source_add_uri_targets(handle);
	g_signal_connect(handle, "drag-data-get", G_CALLBACK(give_path), argv[1]);

	GtkWidget *window = gtk_window_new(GTK_WINDOW_TOPLEVEL);
	gtk_window_set_title(GTK_WINDOW(window), "Offer");
	gtk_window_set_default_size(GTK_WINDOW(window), 150, 100);
	gtk_window_move(GTK_WINDOW(window), 0, 0);
	gtk_container_add(GTK_CONTAINER(window), handle);
	gtk_widget_show_all(window);
	gtk_main();
}
