package store

import (
	"encoding/json"

	"gorm.io/gorm"
)

// FeedSetting entries carry the setting's key.
const FeedSetting = "setting"

// Setting reads a value stored by SetSetting; one never set is T's zero value.
func Setting[T any](db *gorm.DB, key string) (value T, err error) {
	var text string
	if err = db.Raw("SELECT value FROM settings WHERE key = ?", key).Scan(&text).Error; err != nil || text == "" {
		return value, err
	}
	err = json.Unmarshal([]byte(text), &value)
	return value, err
}

// SetSetting stores value as JSON.
func (tx *Tx) SetSetting(key string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	tx.Touch(FeedSetting, 0, key)
	return tx.Exec("INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)", key, string(text)).Error
}
